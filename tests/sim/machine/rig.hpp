// Runs a few lines of PTX as the body of a kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/machine/machine.hpp"

namespace myelin::sim::test {

using Words = std::vector<std::uint32_t>;
using Kinds = std::vector<std::string>;

/// The body finds %t (its thread), %b (its block), %out (a zeroed buffer of a word a thread),
/// %mine (its own word there) and %scratch (256 bytes that nobody wrote). Free for it are %r0 to
/// %r7, %d0 to %d3 and %p0 to %p3. Unless it exits, it ends by storing %r0 at %mine.
struct Job {
  std::string body;
  unsigned threads = 32;
  unsigned blocks = 1;
  /// Goes before the kernel.
  std::string declarations = {};
  std::size_t dynamic_shared_bytes = 0;
  bool cooperative = false;
  /// How the threads are arranged, if not in a row.
  std::optional<Dim3> block = {};
  Config config = Config::from_seed(0);
};

struct Result {
  Outcome outcome = Outcome::Ok;
  Words words;
  Kinds kinds;
  /// All reports, as they are printed.
  std::string text;
};

Result run(const Job& job);
/// Checks that it gives no report and these words, on several devices and schedules.
void check_words(Job job, const std::function<std::uint32_t(std::uint32_t)>& expected);
/// Checks that it gives one report, of this kind and with this text in it.
void check_report(const Job& job, Report::Kind kind, const std::string& text, Outcome outcome);

}  // namespace myelin::sim::test
