#include <myelin/verify/fuzz.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "runtime/access.hpp"
#include "verify/shrink.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

constexpr std::size_t kBytesPerChoice = 4;
/// How many choices the seed supplies after the bytes' own.
constexpr std::size_t kSeededChoices = 1024;

/// libFuzzer finds these by their section, and clears and reads them round each input.
[[gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::uint8_t ptx_counters[1 << 18];

struct Script {
  std::uint64_t seed = 0;
  std::vector<std::uint64_t> choices;
};

/// A small number stands for itself. The rest are scrambled, so that every byte matters whatever
/// the choice's bound: a run on the simulator is too dear to spend on a change with no effect.
std::uint64_t take_choice(std::span<const std::uint8_t>& bytes) {
  const std::size_t count = std::min(bytes.size(), kBytesPerChoice);
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < count; ++i) number |= std::uint64_t{bytes[i]} << (8 * i);
  bytes = bytes.subspan(count);
  return number < 256 ? number : oracle::Random(number).next();
}

/// The first number is the seed, which draws whatever the others leave open. So even the shortest
/// input is a full-sized case, and an op needs no corpus to start from.
Script script_of(std::span<const std::uint8_t> bytes) {
  Script script{take_choice(bytes)};
  oracle::Random random(script.seed);
  script.choices.resize(bytes.size() / kBytesPerChoice + kSeededChoices);
  for (std::uint64_t& choice : script.choices) {
    choice = random.next();
    if (!bytes.empty()) choice = take_choice(bytes);
  }
  return script;
}

/// Counts the instructions that run while it lives.
class PtxFeedback {
 public:
  explicit PtxFeedback(const Context& context)
      : simulator_(detail::Access::device(context).simulator()) {
    if (simulator_ != nullptr) simulator_->meter().feed(ptx_counters);
  }
  PtxFeedback(const PtxFeedback&) = delete;
  PtxFeedback& operator=(const PtxFeedback&) = delete;
  ~PtxFeedback() {
    if (simulator_ != nullptr) simulator_->meter().feed({});
  }

 private:
  detail::Simulator* simulator_;
};

bool write_whole(const std::string& path, const std::string& text) {
  const std::string draft = path + ".part";
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  std::remove(draft.c_str());
  return false;
}

[[noreturn]] void report_and_abort(const Context& context, const Op& op, const Failure& failure) {
  const std::string text =
      encode_replay({op.name, failure.shrunken, {}, failure.shrunken_fault.message, failure.seed});
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string>()(text));
  const std::string path = concat(op.name, '-', hash, ".replay.json");
  std::cerr << report(op, failure) << "\n  backend:  " << to_string(context.backend()) << '\n';
  if (write_whole(path, text)) {
    std::cerr << "  replay:   " << path << '\n';
  } else {
    std::cerr << "  cannot write " << path << ", which would hold:\n" << text;
  }
  std::abort();
}

}  // namespace

OpFuzzer::OpFuzzer(const Context& context, Op op) : OpFuzzer(std::vector{context}, std::move(op)) {}

OpFuzzer::OpFuzzer(std::vector<Context> contexts, Op op)
    : contexts_(std::move(contexts)), op_(std::move(op)) {
  if (contexts_.empty()) reject("fuzzing '", op_.name, "' needs a context");
  if (!op_.draw || !op_.oracle || !op_.run)
    reject("the op '", op_.name, "' needs draw, oracle and run");
}

int OpFuzzer::operator()(const std::uint8_t* data, std::size_t size) const {
  const Script script = script_of({data, size});
  Choices choices(script.choices);
  const Values arguments = op_.complete(op_.draw(choices));

  // The oracle and the spec run once, however many backends there are.
  Op answered = op_;
  answered.oracle = [expected = op_.oracle(arguments)](const Values&) { return expected; };
  for (const Context& context : contexts_) {
    const PtxFeedback feedback(context);
    // There it judges the backend too.
    if (context.backend() == Backend::WebGpu) answered.spec = op_.spec;
    if (const auto fault = check(context, answered, arguments, script.seed)) {
      const Failure failure{script.seed, arguments, *fault, arguments, *fault};
      report_and_abort(context, op_, shrink(context, op_, failure, choices.record()));
    }
    answered.spec = {};
  }
  return 0;
}

Replay OpFuzzer::replay_of(std::span<const std::uint8_t> bytes) const {
  const Script script = script_of(bytes);
  Choices choices(script.choices);
  return {.op = op_.name, .arguments = op_.complete(op_.draw(choices)), .seed = script.seed};
}

}  // namespace myelin::verify
