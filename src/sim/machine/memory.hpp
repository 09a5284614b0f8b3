// Global memory, and what is known of each of its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "sim/machine/machine.hpp"

namespace myelin::sim {

/// One for each byte of memory.
enum class Shadow : std::uint8_t {
  /// Zero, so that pages which nobody touched need no backing.
  Unwritten = 0,
  Defined,
  /// A kernel stored a value here that it had computed from uninitialised ones.
  Tainted,
  /// The destination of a cp.async that has not been waited for.
  InFlight,
};

/// A range of addresses that one access must stay inside.
struct Region {
  std::uint64_t begin = 0;
  std::uint64_t bytes = 0;
  std::byte* data = nullptr;
  /// Null where every byte counts as defined.
  Shadow* shadow = nullptr;

  bool holds(std::uint64_t address, std::uint64_t count) const {
    return address - begin < bytes && count <= bytes - (address - begin);
  }
};

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

std::string hexadecimal(std::uint64_t value);

/// Addresses that cost memory only where they are touched, and read as zeros before.
class SparseMapping {
 public:
  explicit SparseMapping(std::size_t bytes);
  SparseMapping(const SparseMapping&) = delete;
  SparseMapping& operator=(const SparseMapping&) = delete;
  ~SparseMapping();

  std::byte* data() const { return data_; }
  std::size_t size() const { return bytes_; }
  /// Makes whole pages untouched again.
  void discard(std::size_t offset, std::size_t bytes);

 private:
  std::byte* data_;
  std::size_t bytes_;
};

class GlobalMemory {
 public:
  /// Lies unused on each side of an allocation. A multiple of every host's page size.
  static constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

  struct Entry {
    Region region;
    Allocation::Kind kind = Allocation::Kind::Device;
    std::uint64_t serial = 0;
    /// The last store that left Shadow::Tainted in it.
    Place tainted_at = {};

    Allocation allocation() const { return {region.data, region.bytes, kind}; }
  };

  explicit GlobalMemory(const Config& config);

  /// Null for no bytes, or if they do not fit.
  Entry* allocate(std::size_t bytes, Allocation::Kind kind);
  void release(const Entry& entry);
  /// The live allocation that holds this address, or null.
  Entry* find(std::uint64_t address);
  bool in_range(std::uint64_t address) const { return address - base() < data_.size(); }
  bool was_freed(std::uint64_t address) const;
  std::vector<Allocation> live() const;
  /// Why these bytes are not in one live allocation. `action` is such as "a read".
  Report explain(const std::string& action, std::uint64_t address, std::uint64_t bytes) const;

 private:
  std::uint64_t base() const { return reinterpret_cast<std::uintptr_t>(data_.data()); }
  const Region* freed_at(std::uint64_t address) const;
  /// The first offset from `offset` on where `span` bytes are free, or the end of the range.
  std::size_t first_gap(std::size_t offset, std::size_t span) const;

  std::size_t capacity_;
  bool shadowed_;
  SparseMapping data_;
  SparseMapping shadow_;
  std::map<std::uint64_t, Entry> entries_;
  std::deque<Region> freed_;
  std::size_t used_ = 0;
  std::size_t next_offset_ = kGuardBytes;
  std::uint64_t next_serial_ = 0;
};

}  // namespace myelin::sim
