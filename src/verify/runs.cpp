#include "verify/runs.hpp"

#include <myelin/oracle/compare.hpp>

#include "runtime/access.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

/// NaN as a float and -1 as an integer; and a pattern that is neither.
constexpr std::uint8_t kPoisons[] = {0xFF, 0x5A};

/// Depends on the sizes alone, so that a replay gets the same, and so does an input being zeroed.
std::uint64_t skew_of(const Values& arguments) {
  std::uint64_t skew = 0;
  for (const auto& named : arguments.tensors)
    skew = oracle::Random(skew + named.second.size()).next();
  return skew;
}

}  // namespace

std::optional<std::string> difference(const Values& expected, const Values& actual) {
  for (const auto& [name, wanted] : expected.tensors) {
    if (!actual.tensors.contains(name)) return concat("there is no result ", name);
    const Tensor& got = actual[name];
    if (got.dtype() != wanted.dtype() || got.shape() != wanted.shape()) {
      return concat(name, " is ", to_string(got.dtype()), to_string(got.shape()), ", not ",
                    to_string(wanted.dtype()), to_string(wanted.shape()));
    }
    const auto mismatch = wanted.visit([&](auto values) {
      return oracle::compare(values, got.values<typename decltype(values)::value_type>());
    });
    if (mismatch) return concat(name, ": ", oracle::describe(*mismatch));
  }
  return std::nullopt;
}

Judgement judge_results(Backend backend, const Op& op, const Values& arguments,
                        const Values& expected, const Values& actual) {
  std::optional<std::string> text = difference(expected, actual);
  if (!text || backend != Backend::WebGpu || !op.rounds || !op.spec) return {std::move(text)};
  const auto violation = op.spec(arguments, actual);
  if (!violation) return {std::nullopt, true};
  return {concat("outside the spec at index ", violation->index, ": ", violation->message, "; ",
                 *text)};
}

bool has_op(const Context& context, const Op& op) {
  if (context.backend() != Backend::WebGpu) return true;
  // Only a call tells, and an empty one may never reach the backend. A recorder runs nothing.
  constexpr std::uint64_t kInputs = 8;
  try {
    for (std::uint64_t seed = 0; seed < kInputs; ++seed) {
      Choices choices(seed);
      Harness harness(context, {}, [](Stream& stream, const std::function<void()>& queue) {
        auto& noted = detail::Access::state(stream).noted;
        noted.emplace();
        queue();
        noted.reset();
      });
      op.run(harness, op.complete(op.draw(choices)));
    }
  } catch (const Error& error) {
    return error.reason() != Reason::KernelSpecializationUnavailable;
  }
  return true;
}

std::optional<Run> nth_run(const Context& context, const Values& arguments, std::uint64_t seed,
                           int index, int variants) {
  // Runs 0 and 1 leave the kernel to the backend. Each later one forces a variant. Off the CPU,
  // where a stray write would harm the process, one more run is bare, as are half the forced ones.
  const bool may_go_bare = context.backend() != Backend::Cpu;
  if (index >= 2 + variants + (may_go_bare ? 1 : 0)) return std::nullopt;
  const std::uint64_t skew = skew_of(arguments);
  const bool last = index == 2 + variants;
  const bool bare = may_go_bare && index >= 2 && (last || (skew >> (8 + index % 32)) % 2 == 0);
  return Run{{kPoisons[(index + skew) % 2], index == 0 ? 0 : (skew + 1024 * index) | 1, bare},
             index < 2 || last ? detail::kAutomaticVariant : index - 1,
             seed};
}

RunResult run_once(const Context& context, const Op& op, const Values& arguments,
                   const Values& expected, const Run& run, const Harness::Runner& runner) {
  if (auto* simulator = detail::Access::device(context).simulator()) simulator->reseed(run.seed);
  RunResult result;
  try {
    Harness harness(context, run.placement, runner);
    detail::StreamState& stream = detail::Access::state(harness.stream());
    stream.variant = run.variant;
    op.run(harness, arguments);
    if (stream.last_entry != nullptr) {
      result.variants = stream.last_entry->variants;
      result.is_oracle = stream.last_entry->is_oracle;
    }

    const Harness::Outcome outcome = harness.finish();
    if (outcome.damage) {
      result.fault = {Fault::Kind::Damage, *outcome.damage};
    } else {
      const Judgement judged =
          judge_results(context.backend(), op, arguments, expected, outcome.outputs);
      if (judged.wrong) result.fault = {Fault::Kind::Mismatch, *judged.wrong};
      result.is_inexact = judged.is_inexact;
    }
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Unavailable && error.reason() != Reason::PastAdapterLimit)
      throw;
    result.fault = {Fault::Kind::Error, error.what()};
  }
  if (result.fault && run.variant != detail::kAutomaticVariant)
    result.fault->message += concat(" (kernel variant ", run.variant, ')');
  return result;
}

}  // namespace myelin::verify
