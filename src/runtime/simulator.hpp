// What a backend module has beyond the CUDA runtime's calls, when that runtime is the simulator's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/meter.hpp"

namespace myelin::detail {

class Mutator;

/// One for the whole process. Any number of threads may call it.
class Simulator {
 public:
  Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  virtual ~Simulator() = default;

  /// Picks the device, and starts the schedule again.
  virtual void reseed(std::uint64_t seed) = 0;
  virtual std::size_t multiprocessors() = 0;
  /// The text of what was reported of this stream's work since the last call. Empty if nothing was.
  virtual std::string take_reports(void* stream) = 0;
  /// The same for all streams, which includes those that a user's launch code made for itself.
  virtual std::string take_all_reports() = 0;
  /// The mangled names of the module's kernels that have never run.
  virtual std::vector<std::string> idle_kernels() = 0;
  virtual Meter& meter() = 0;
  virtual Mutator& mutator() = 0;
};

}  // namespace myelin::detail
