#include "sim/machine/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <sstream>
#include <system_error>

namespace myelin::sim {
namespace {

constexpr std::size_t kRememberedFrees = 4096;

/// Room for guards, and for addresses to rest long before they are used again.
std::size_t range_for(std::size_t capacity) { return 2 * capacity + (std::size_t{16} << 30); }

std::size_t span_of(std::size_t bytes) {
  return round_up(bytes, GlobalMemory::kGuardBytes) + GlobalMemory::kGuardBytes;
}

}  // namespace

std::string hexadecimal(std::uint64_t value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

SparseMapping::SparseMapping(std::size_t bytes) : bytes_(bytes) {
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "the simulator cannot reserve " + std::to_string(bytes >> 30) +
                                " GiB of addresses for device memory");
  }
  // Advice only: one touched byte should not cost a huge page, nor a crash a dump of it all.
  madvise(mapped, bytes, MADV_NOHUGEPAGE);
  madvise(mapped, bytes, MADV_DONTDUMP);
  data_ = static_cast<std::byte*>(mapped);
}

SparseMapping::~SparseMapping() { munmap(data_, bytes_); }

void SparseMapping::discard(std::size_t offset, std::size_t bytes) {
  if (madvise(data_ + offset, bytes, MADV_DONTNEED) != 0) {
    std::fill_n(data_ + offset, bytes, std::byte{0});
  }
}

GlobalMemory::GlobalMemory(const Config& config)
    : capacity_(config.memory_bytes),
      shadowed_(config.checks),
      data_(range_for(capacity_)),
      shadow_(range_for(capacity_)) {}

std::size_t GlobalMemory::first_gap(std::size_t offset, std::size_t span) const {
  for (auto next = entries_.lower_bound(base() + offset);
       next != entries_.end() && next->first - base() < offset + span; ++next) {
    offset = next->first - base() + span_of(next->second.region.bytes);
  }
  return offset + span <= data_.size() ? offset : data_.size();
}

GlobalMemory::Entry* GlobalMemory::allocate(std::size_t bytes, Allocation::Kind kind) {
  if (bytes == 0 || bytes > capacity_ - used_) return nullptr;
  const std::size_t span = span_of(bytes);
  std::size_t offset = first_gap(next_offset_, span);
  if (offset == data_.size()) offset = first_gap(kGuardBytes, span);
  if (offset == data_.size()) return nullptr;
  next_offset_ = offset + span;
  used_ += bytes;

  Region region{base() + offset, bytes, data_.data() + offset};
  if (shadowed_ && kind == Allocation::Kind::Device) {
    region.shadow = reinterpret_cast<Shadow*>(shadow_.data() + offset);
  }
  return &entries_.emplace(region.begin, Entry{region, kind, next_serial_++}).first->second;
}

void GlobalMemory::release(const Entry& entry) {
  const Region region = entry.region;
  entries_.erase(region.begin);
  data_.discard(region.begin - base(), span_of(region.bytes));
  if (region.shadow != nullptr) shadow_.discard(region.begin - base(), span_of(region.bytes));
  used_ -= region.bytes;
  freed_.push_front(region);
  if (freed_.size() > kRememberedFrees) freed_.pop_back();
}

GlobalMemory::Entry* GlobalMemory::find(std::uint64_t address) {
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return nullptr;
  Entry& entry = std::prev(after)->second;
  return entry.region.holds(address, 1) ? &entry : nullptr;
}

const Region* GlobalMemory::freed_at(std::uint64_t address) const {
  const auto found =
      std::ranges::find_if(freed_, [&](const Region& region) { return region.holds(address, 1); });
  return found == freed_.end() ? nullptr : &*found;
}

bool GlobalMemory::was_freed(std::uint64_t address) const { return freed_at(address) != nullptr; }

std::vector<Allocation> GlobalMemory::live() const {
  std::map<std::uint64_t, Allocation> by_serial;
  for (const auto& [address, entry] : entries_) {
    if (entry.kind != Allocation::Kind::Variable) by_serial[entry.serial] = entry.allocation();
  }
  std::vector<Allocation> allocations;
  allocations.reserve(by_serial.size());
  for (const auto& [serial, allocation] : by_serial) allocations.push_back(allocation);
  return allocations;
}

Report GlobalMemory::explain(const std::string& action, std::uint64_t address,
                             std::uint64_t bytes) const {
  const std::string access = action + " of " + std::to_string(bytes) + " bytes at ";
  const auto within = [&](const Region& region, const char* article) {
    return access + "offset " + std::to_string(static_cast<std::int64_t>(address - region.begin)) +
           " of " + article + " allocation of " + std::to_string(region.bytes) + " bytes";
  };
  const auto after = entries_.upper_bound(address + kGuardBytes / 2);
  if (after != entries_.begin()) {
    const Region& nearest = std::prev(after)->second.region;
    if (address < nearest.begin + span_of(nearest.bytes) - kGuardBytes / 2) {
      return {Report::Kind::OutOfBounds, within(nearest, "an")};
    }
  }
  if (const Region* freed = freed_at(address)) {
    return {Report::Kind::UseAfterFree, within(*freed, "a freed")};
  }
  return {Report::Kind::OutOfBounds,
          access + hexadecimal(address) + ", which is in no allocation that the device can reach"};
}

}  // namespace myelin::sim
