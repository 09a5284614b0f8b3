// The entries of a fat binary. A program gives the runtime a bare pointer, so the size in the
// outermost header has to be trusted: the harness writes that header itself.
#include <cstring>
#include <vector>

#include "harness.hpp"
#include "sim/ptx/syntax.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  struct {
    std::uint32_t magic = 0xBA55ED50;
    std::uint16_t version = 1;
    std::uint16_t header_bytes = 16;
    std::uint64_t payload_bytes = 0;
  } header;
  header.payload_bytes = input.size();
  std::vector<char> container(sizeof header + input.size());
  std::memcpy(container.data(), &header, sizeof header);
  input.copy(container.data() + sizeof header, input.size());

  struct {
    std::uint32_t magic = 0x466243B1;
    std::uint32_t version = 1;
    const char* container = nullptr;
  } wrapper;
  wrapper.container = container.data();
  const auto text =
      unless_refused<sim::ptx::Unsupported>([&] { return sim::ptx::ptx_of_fat_binary(&wrapper); });
  require(!text || input.find(*text) != input.npos, "the PTX is a part of the input");
}
