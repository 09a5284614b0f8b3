#pragma once

#include <array>
#include <string>
#include <string_view>

namespace myelin::mutation {

/// The kills come first.
enum class Outcome {
  WrongResult,
  /// A report of the simulator, an overwritten guard, a failed launch or a crash.
  Fault,
  TimeOut,
  /// Right results, but more work than the count budget allows.
  Budget,
  Survived,
  /// It is waived, and so met only the first few of the runs that reach it.
  SurvivedBriefly,
  Unreached,
};

/// In the order of Outcome, as reports and resume files have them.
inline constexpr std::array<std::string_view, 7> kOutcomeNames = {
    "wrong-result", "fault", "time-out", "budget", "survived", "survived-briefly", "unreached"};

inline std::string_view to_string(Outcome outcome) {
  return kOutcomeNames.at(static_cast<std::size_t>(outcome));
}

struct Verdict {
  Outcome outcome = Outcome::Unreached;
  /// The case that killed it, and what that case saw.
  std::string killer = {};
  std::string detail = {};

  bool killed() const { return outcome < Outcome::Survived; }
  bool operator==(const Verdict&) const = default;
};

}  // namespace myelin::mutation
