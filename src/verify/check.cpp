#include <myelin/verify/check.hpp>

#include "verify/runs.hpp"
#include "verify/shrink.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

struct Checked {
  std::optional<Fault> fault = {};
  bool is_oracle = false;
  bool is_inexact = false;
};

Checked check_complete(const Context& context, const Op& op, const Values& arguments,
                       std::uint64_t seed) {
  const Values expected = op.oracle(arguments);
  if (op.spec) {
    if (const auto violation = op.spec(arguments, expected)) {
      return {Fault{Fault::Kind::Spec, concat("the oracle is outside the spec at index ",
                                              violation->index, ": ", violation->message)}};
    }
  }
  Checked checked;
  int variants = 0;
  for (int index = 0; !checked.fault; ++index) {
    const std::optional<Run> run = nth_run(context, arguments, seed, index, variants);
    if (!run) break;
    RunResult result = run_once(context, op, arguments, expected, *run);
    checked = {std::move(result.fault), checked.is_oracle || result.is_oracle,
               checked.is_inexact || result.is_inexact};
    variants = result.variants;
  }
  return checked;
}

}  // namespace

Values run(const Context& context, const Op& op, const Values& arguments) {
  Harness harness(context, {});
  op.run(harness, op.complete(arguments));
  Harness::Outcome outcome = harness.finish();
  if (outcome.damage) throw Error(Error::Kind::Launch, std::nullopt, *outcome.damage);
  return std::move(outcome.outputs);
}

std::optional<Fault> check(const Context& context, const Op& op, const Values& arguments,
                           std::uint64_t seed) {
  return check_complete(context, op, op.complete(arguments), seed).fault;
}

std::optional<Fault> check(const Context& context, const OpList& ops, const Replay& replay) {
  const Op& op = ops.at(replay.op);
  const Values arguments = op.complete(replay.arguments);
  if (const auto text = difference(replay.expected, op.oracle(arguments))) {
    return Fault{Fault::Kind::Mismatch, "the oracle does not give the pinned result: " + *text};
  }
  return check(context, op, arguments, replay.seed);
}

Verdict verify_op(const Context& context, const Op& op, std::uint64_t seed, std::size_t cases,
                  const std::function<void(std::size_t)>& progress) {
  Verdict verdict;
  for (; verdict.cases < cases && !verdict.failure; seed += kSeedStride) {
    Choices choices(seed);
    const Values arguments = op.complete(op.draw(choices));
    const auto [fault, is_oracle, is_inexact] = check_complete(context, op, arguments, seed);
    verdict.is_oracle |= is_oracle;
    verdict.inexact += is_inexact ? 1 : 0;
    if (fault) {
      verdict.failure =
          shrink(context, op, {seed, arguments, *fault, arguments, *fault}, choices.record());
    }
    ++verdict.cases;
    if (progress) progress(verdict.cases);
  }
  return verdict;
}

std::string report(const Op& op, const Failure& failure) {
  return concat(op.name, " failed at seed ", failure.seed,
                "\n  drawn:    ", describe(failure.drawn), "\n            ",
                failure.drawn_fault.message, "\n  shrunken: ", describe(failure.shrunken),
                "\n            ", failure.shrunken_fault.message);
}

}  // namespace myelin::verify
