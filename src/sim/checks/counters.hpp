// Counts of what kernels do. They depend on the program and the seed, and on nothing else.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/observer.hpp"

namespace myelin::sim {

struct KernelCounts {
  std::uint64_t launches = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t lane_instructions = 0;
  /// The distinct 32-byte sectors of each warp's access, summed. No cache is modelled.
  std::uint64_t global_sectors = 0;
  /// Passes over shared memory beyond those that the width of an access needs.
  std::uint64_t bank_conflicts = 0;

  bool operator==(const KernelCounts&) const = default;
};

class Counters final : public Observer {
 public:
  /// Summed over all launches of each kernel's name.
  const std::map<std::string, KernelCounts>& by_kernel() const { return by_kernel_; }

  void on_launch_begin(const Work& work, const LaunchShape& shape) override;
  void on_instruction(const Site& site, WarpId warp, LaneMask lanes) override;
  bool watches_instructions() const override { return true; }
  void on_access(const Access& access) override;

 private:
  std::map<std::string, KernelCounts> by_kernel_;
  KernelCounts* running_ = nullptr;
};

}  // namespace myelin::sim
