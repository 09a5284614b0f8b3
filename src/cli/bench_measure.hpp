// The rows of `myelin bench`, and how one is counted or timed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <myelin/verify/op_list.hpp>

#include "budget/manifest.hpp"

namespace myelin::cli {

inline constexpr std::uint64_t kBenchSeed = 1;
inline constexpr std::size_t kWarmupSamples = 3;

/// One workload of one op.
struct BenchJob {
  const verify::Op* op;
  verify::Workload workload;

  std::string name() const { return op->name + ' ' + workload.name; }
};

/// The Timed workloads on a GPU, and else the Counted ones. An op without any gets drawn inputs.
std::vector<BenchJob> bench_jobs(const std::vector<const verify::Op*>& ops, Backend backend);
/// webgpu has those of the ops that it has, at a GPU's sizes or on a software adapter at the CPU's.
std::vector<BenchJob> bench_jobs(std::vector<const verify::Op*> ops, const Context& context);

/// A job with its input made.
class LoadedJob {
 public:
  /// Runs the call so many times in a row, and gives the microseconds of one.
  using Timer = std::function<double(std::size_t calls)>;

  LoadedJob(const Context& context, const BenchJob& job);

  /// With nothing measured yet.
  const budget::Row& row() const { return row_; }

  /// Lays the buffers out anew, and lends `use` a timer. Says how the output was wrong, if it was.
  /// The output is compared with the oracle's only if `use` returns true.
  std::optional<std::string> with_timer(const std::function<bool(const Timer&)>& use);

  budget::Row time(std::size_t samples);

  /// On the simulator: a row for the backend's own choice of kernels, and one for each variant
  /// that runs others.
  std::vector<budget::Row> count();

 private:
  std::optional<std::string> run(const verify::Harness::Runner& runner, int variant,
                                 const bool& checked);

  Context context_;
  const verify::Op& op_;
  verify::Values arguments_;
  budget::Row row_;
  std::optional<verify::Values> expected_;
  int variants_ = 0;
};

/// How many calls fill a stretch that is long enough to time, if one takes this long.
std::size_t calls_per_stretch(double microseconds);

}  // namespace myelin::cli
