// Rows of Google Benchmark. Setting a row up takes far longer than timing it, so each row takes
// its own samples in one go, and reports their median as its time.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>

namespace myelin::bench {

/// Thrown by a row that cannot run here.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Timing {
  double median_seconds = 0;
  /// The median absolute deviation, over the median.
  double dispersion = 0;
  /// The least that one call must read and write.
  std::size_t bytes = 0;
  /// In place of bytes, for the simulator's rows.
  std::size_t lane_instructions = 0;
};

/// `measure` times the call and then checks its output. It throws for a wrong one, and the row
/// then has no time.
void add_row(const std::string& name, std::function<Timing()> measure);

/// Warms up, then takes the median of 21 of `sample`, which gives the seconds of one call. It stops
/// at 5 or more once MYELIN_BENCH_SECONDS have passed, unless `all` are wanted.
Timing take_samples(std::size_t bytes, const std::function<double()>& sample, bool all = false);

/// How many copies of `bytes` must take turns, so that none is still cached at its next turn.
std::size_t copies_past_cache(std::size_t bytes);

/// Times call(0) to call(copies - 1) by the host's clock.
Timing time_on_host(std::size_t bytes, std::size_t copies,
                    const std::function<void(std::size_t)>& call);

/// Each benchmark program defines this.
void add_rows();

}  // namespace myelin::bench
