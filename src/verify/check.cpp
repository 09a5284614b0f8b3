#include <myelin/verify/check.hpp>

#include <myelin/oracle/compare.hpp>

#include "runtime/access.hpp"
#include "verify/shrink.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

/// NaN as a float and -1 as an integer; and a pattern that is neither.
constexpr std::uint8_t kPoisons[] = {0xFF, 0x5A};
/// Sets the seeds of a run's cases far apart, so that neighbouring runs share none.
constexpr std::uint64_t kSeedStride = 0xD1342543DE82EF95;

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

/// Depends on the sizes alone, so that a replay gets the same, and so does an input being zeroed.
std::uint64_t skew_of(const Values& arguments) {
  std::uint64_t skew = 0;
  for (const auto& named : arguments.tensors)
    skew = oracle::Random(skew + named.second.size()).next();
  return skew;
}

class Checker {
 public:
  Checker(const Context& context, const Op& op) : context_(context), op_(op) {}

  std::optional<Fault> check(const Values& arguments, std::uint64_t seed) {
    const Values expected = op_.oracle(arguments);
    if (op_.spec) {
      if (const auto violation = op_.spec(arguments, expected)) {
        return Fault{Fault::Kind::Spec, concat("the oracle is outside the spec at index ",
                                               violation->index, ": ", violation->message)};
      }
    }
    // Runs 0 and 1 leave the kernel to the backend. Each later one forces a variant. Off the CPU,
    // where a stray write would harm the process, one more run is bare, as are half the forced
    // ones.
    const bool may_go_bare = context_.backend() != Backend::Cpu;
    const std::uint64_t skew = skew_of(arguments);
    entry_ = {};
    for (int run = 0; run < 2 + entry_.variants + (may_go_bare ? 1 : 0); ++run) {
      const bool last = run == 2 + entry_.variants;
      const bool bare = may_go_bare && run >= 2 && (last || (skew >> (8 + run % 32)) % 2 == 0);
      const Placement placement{kPoisons[(run + skew) % 2], run == 0 ? 0 : (skew + 1024 * run) | 1,
                                bare};
      const int variant = run < 2 || last ? detail::kAutomaticVariant : run - 1;
      if (auto* simulator = detail::Access::device(context_).simulator()) simulator->reseed(seed);
      if (auto fault = run_once(arguments, expected, placement, variant)) {
        if (variant != detail::kAutomaticVariant)
          fault->message += concat(" (kernel variant ", variant, ')');
        return fault;
      }
    }
    return std::nullopt;
  }

  bool is_oracle() const { return is_oracle_; }

  bool device_is_lost() const {
    try {
      context_.create_stream().synchronize();
      return false;
    } catch (const Error&) {
      return true;
    }
  }

 private:
  std::optional<Fault> run_once(const Values& arguments, const Values& expected,
                                Placement placement, int variant) {
    try {
      Harness harness(context_, placement);
      detail::StreamState& stream = detail::Access::state(harness.stream());
      stream.variant = variant;
      op_.run(harness, arguments);
      if (stream.last_entry != nullptr) entry_ = *stream.last_entry;
      is_oracle_ |= entry_.is_oracle;

      const Harness::Outcome outcome = harness.finish();
      if (outcome.damage) return Fault{Fault::Kind::Damage, *outcome.damage};
      if (auto text = difference(expected, outcome.outputs))
        return Fault{Fault::Kind::Mismatch, *text};
      return std::nullopt;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::Unavailable) throw;
      return Fault{Fault::Kind::Error, error.what()};
    }
  }

  const Context& context_;
  const Op& op_;
  detail::OpEntry entry_;
  bool is_oracle_ = false;
};

Failure shrunken_failure(Checker& checker, const Op& op, Failure failure,
                         std::vector<std::uint64_t> record) {
  const auto fails = [&](const Values& candidate) {
    try {
      const auto fault = checker.check(candidate, failure.seed);
      if (!fault || fault->kind != failure.drawn_fault.kind) return false;
      failure.shrunken_fault = *fault;
      return true;
    } catch (const std::invalid_argument&) {
      return false;
    }
  };
  // After some errors a GPU fails every later call, so any input would seem to show the fault.
  if (!checker.device_is_lost()) {
    failure.shrunken = shrink(op, std::move(record), fails);
  }
  return failure;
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
  return Checker(context, op).check(op.complete(arguments), seed);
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
  Checker checker(context, op);
  Verdict verdict;
  for (; verdict.cases < cases && !verdict.failure; seed += kSeedStride) {
    Choices choices(seed);
    const Values arguments = op.complete(op.draw(choices));
    if (const auto fault = checker.check(arguments, seed)) {
      verdict.failure = shrunken_failure(checker, op, {seed, arguments, *fault, arguments, *fault},
                                         choices.record());
    }
    ++verdict.cases;
    if (progress) progress(verdict.cases);
  }
  verdict.is_oracle = checker.is_oracle();
  return verdict;
}

std::string report(const Op& op, const Failure& failure) {
  return concat(op.name, " failed at seed ", failure.seed,
                "\n  drawn:    ", describe(failure.drawn), "\n            ",
                failure.drawn_fault.message, "\n  shrunken: ", describe(failure.shrunken),
                "\n            ", failure.shrunken_fault.message);
}

}  // namespace myelin::verify
