// The single runs that a check is made of, for tools that repeat only some of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <myelin/verify/check.hpp>

namespace myelin::verify {

/// What `myelin verify` checks unless it is told otherwise.
inline constexpr std::uint64_t kDefaultSeed = 1;
inline constexpr std::size_t kDefaultCases = 200;
/// Sets the seeds of a run's cases far apart, so that neighbouring runs share none.
inline constexpr std::uint64_t kSeedStride = 0xD1342543DE82EF95;

struct Run {
  Placement placement = {};
  /// 0 leaves the choice of kernel to the backend.
  int variant = 0;
  /// For the sim backend's schedule and device.
  std::uint64_t seed = 0;
};

struct RunResult {
  std::optional<Fault> fault = {};
  /// How many variants the backend has of this op.
  int variants = 0;
  bool is_oracle = false;
  /// The bits differ from the oracle's, as this backend's may.
  bool is_inexact = false;
};

/// Run `index` of an input's check, or nothing past the last. Run 0 tells how many variants exist.
std::optional<Run> nth_run(const Context& context, const Values& arguments, std::uint64_t seed,
                           int index, int variants);

RunResult run_once(const Context& context, const Op& op, const Values& arguments,
                   const Values& expected, const Run& run, const Harness::Runner& runner = {});

struct Judgement {
  std::optional<std::string> wrong = {};
  bool is_inexact = false;
};

/// Holds results to what their backend promises.
Judgement judge_results(Backend backend, const Op& op, const Values& arguments,
                        const Values& expected, const Values& actual);

/// Whether the backend has code for an op. Only webgpu lacks some.
bool has_op(const Context& context, const Op& op);

/// The first place where the bits differ.
std::optional<std::string> difference(const Values& expected, const Values& actual);

}  // namespace myelin::verify
