// Line coverage of the source of kernels that were built with -lineinfo.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/observer.hpp"

namespace myelin::sim {

/// Knows the lines of decoded kernels only. Read it while the machine, which owns the sites, lives.
class Coverage final : public Observer {
 public:
  /// For each file and line, how many times a warp ran the line's most frequent instruction.
  using Files = std::map<std::string, std::map<std::uint32_t, std::uint64_t>>;

  /// An inlined instruction counts for its own line and for each call that it was inlined at.
  Files files() const;
  /// The same as an lcov tracefile.
  std::string lcov() const;

  void on_decode(std::span<const Site* const> sites) override;
  void on_instruction(const Site& site, WarpId warp, LaneMask lanes) override;
  bool watches_instructions() const override { return true; }

 private:
  struct Entry {
    const Site* site = nullptr;
    std::uint64_t runs = 0;
  };
  Entry& entry_of(const Site& site);

  /// By Site::id.
  std::vector<Entry> entries_;
};

}  // namespace myelin::sim
