// Holding a backend to the oracle, and the oracle to the spec.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

struct Fault {
  enum class Kind {
    /// The backend's bits differ from the oracle's, or the oracle's from pinned ones. For an op
    /// that
    /// rounds, on the webgpu backend, they are outside the spec too.
    Mismatch,
    /// A guard was overwritten, or an input changed.
    Damage,
    /// The oracle is outside the spec.
    Spec,
    /// The backend threw.
    Error,
  };
  Kind kind = Kind::Mismatch;
  std::string message;
};

/// Runs the op once. Throws for arguments that do not fit, and if the backend fails.
Values run(const Context& context, const Op& op, const Values& arguments);

/// Checks one input: under each variant of the kernel, with two poisons, aligned and not. On
/// the sim backend the seed picks the schedule and the device, for the whole process.
std::optional<Fault> check(const Context& context, const Op& op, const Values& arguments,
                           std::uint64_t seed = 0);

struct Failure {
  /// With this seed and one case, verify_op draws the same input.
  std::uint64_t seed = 0;
  Values drawn;
  Fault drawn_fault;
  Values shrunken;
  Fault shrunken_fault;
};

struct Verdict {
  /// How many inputs ran, a failing one included.
  std::size_t cases = 0;
  /// The backend's code for this op is the oracle, so their agreement shows nothing.
  bool is_oracle = false;
  std::optional<Failure> failure;
  /// How many of the inputs gave other bits than the oracle's, within the spec's bound.
  std::size_t inexact = 0;
};

/// Checks `cases` drawn inputs, and stops at the first that fails. Case i is drawn from the seed
/// plus i times a large constant. `progress` hears the number done.
Verdict verify_op(const Context& context, const Op& op, std::uint64_t seed, std::size_t cases,
                  const std::function<void(std::size_t)>& progress = {});

/// The op, seed, shapes, first differing index and both values, before and after shrinking.
std::string report(const Op& op, const Failure& failure);

/// Concrete arguments, so a replay outlives any change to how cases are drawn.
struct Replay {
  std::string op;
  Values arguments;
  /// Results that the oracle must give, if any are pinned.
  Values expected = {};
  std::string note = {};
  /// For the sim backend's schedule and device.
  std::uint64_t seed = 0;
};

/// JSON, with every element as its bits.
std::string encode_replay(const Replay& replay);
/// Throws std::invalid_argument, naming the place.
Replay parse_replay(std::string_view text);
std::optional<Fault> check(const Context& context, const OpList& ops, const Replay& replay);

}  // namespace myelin::verify
