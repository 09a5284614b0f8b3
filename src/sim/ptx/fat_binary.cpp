// NVIDIA does not document these layouts. They are as nvcc writes them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/ptx/syntax.hpp"

namespace myelin::sim::ptx {
namespace {

struct Wrapper {
  static constexpr std::uint32_t kMagic = 0x466243B1;
  std::uint32_t magic;
  std::uint32_t version;
  const char* container;
};

struct Container {
  static constexpr std::uint32_t kMagic = 0xBA55ED50;
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t payload_bytes;
};

struct Entry {
  static constexpr std::uint16_t kPtx = 1;
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  /// 0 if it is not compressed.
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t ptx_version;
  std::uint32_t architecture;
};

template <class Header>
Header read(const void* bytes) {
  Header header;
  std::memcpy(&header, bytes, sizeof header);
  return header;
}

[[noreturn]] void refuse(const std::string& cause) {
  throw Unsupported(cause +
                    ": build it with nvcc --no-compress "
                    "--generate-code=arch=compute_80,code=compute_80, and without -rdc");
}

std::string_view entries_of(const void* wrapper_address) {
  const auto wrapper = read<Wrapper>(wrapper_address);
  if (wrapper.magic != Wrapper::kMagic || wrapper.container == nullptr) {
    refuse("the program's device code is not a fat binary");
  }
  const auto container = read<Container>(wrapper.container);
  if (container.magic != Container::kMagic)
    refuse("the program's fat binary is of an unknown kind");
  return {wrapper.container + container.header_bytes, container.payload_bytes};
}

struct Candidate {
  Entry entry;
  std::string_view payload;

  /// Lower is better: readable, then the newest up to the modelled compute_80, then the oldest.
  std::pair<int, std::uint32_t> rank() const {
    constexpr std::uint32_t kModelled = 80;
    if (entry.compressed_bytes != 0) return {2, 0};
    if (entry.architecture > kModelled) return {1, entry.architecture};
    return {0, kModelled - entry.architecture};
  }
};

std::vector<Candidate> ptx_entries(std::string_view rest) {
  std::vector<Candidate> candidates;
  while (rest.size() >= sizeof(Entry)) {
    const auto entry = read<Entry>(&rest.front());
    if (entry.header_bytes < sizeof(Entry) || entry.header_bytes > rest.size() ||
        entry.payload_bytes > rest.size() - entry.header_bytes) {
      refuse("the program's fat binary is damaged");
    }
    if (entry.kind == Entry::kPtx) {
      candidates.push_back({entry, rest.substr(entry.header_bytes, entry.payload_bytes)});
    }
    rest.remove_prefix(entry.header_bytes + entry.payload_bytes);
  }
  return candidates;
}

}  // namespace

std::string ptx_of_fat_binary(const void* wrapper) {
  const std::vector<Candidate> candidates = ptx_entries(entries_of(wrapper));
  if (candidates.empty()) refuse("the program holds no PTX");
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::rank);
  if (best.entry.compressed_bytes != 0) refuse("the program's PTX is compressed");
  return std::string(best.payload.substr(0, best.payload.find('\0')));
}

}  // namespace myelin::sim::ptx
