// What finished work did to global memory, for races between streams.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "sim/checks/use.hpp"
#include "sim/observer.hpp"

namespace myelin::sim::checks {

/// Holds ranges, so a transfer costs the same at any size.
class History {
 public:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Use use;
    std::shared_ptr<const Work> work;
    /// For a launch: its access to the lowest byte of the range as it was added.
    const Site* site = nullptr;
    Dim3 block = {0, 0, 0};
    Dim3 thread = {0, 0, 0};
  };

  void add(Range range);
  void forget(std::uint64_t begin, std::uint64_t end);

  /// Whether nothing here can race with `work`.
  bool is_all_before(const Work& work) const;
  /// A range that races with this use by `work`, or null.
  const Range* race_with(const Work& work, std::uint64_t begin, std::uint64_t end, Use use) const;

 private:
  /// Disjoint, by their ends. Later work of a stream hides its earlier work, since what is not
  /// ordered after the earlier is not ordered after the later either.
  using Ranges = std::map<std::uint64_t, Range>;
  struct Stream {
    std::array<Ranges, kUses> by_use;
    std::shared_ptr<const Work> latest;
  };

  static void cut(Ranges& ranges, std::uint64_t begin, std::uint64_t end);

  std::vector<Stream> streams_;
};

}  // namespace myelin::sim::checks
