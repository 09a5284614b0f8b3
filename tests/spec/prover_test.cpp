// The prover must fail whatever is not a proof.
#include "proofs/prover.hpp"

#include <type_traits>

#include "proofs/registry.hpp"
#include "proofs/report.hpp"
#include "proofs/words.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace myelin::proofs {
namespace {

using test::mentions;

Outcome prove_with(void (*state)(Statement&), Fault twin = {7, 8}) {
  return prove({"test.fact", "a fact", state, twin});
}

void masked_is_small(Statement& s) {
  s.claim(z3::ule((Word(s.below("x", 9)) & Word{7}).value(), 7));
}

TEST_CASE("a proof passes when it holds and its twin has a counter-example") {
  const Outcome outcome = prove_with(masked_is_small);
  CHECK(outcome.passed());
  CHECK_THAT(as_table({&outcome, 1}), mentions("twin with 8 for 7: refuted by x=#x00000008"));
  CHECK_THAT(as_json({&outcome, 1}), mentions(R"("failed": 0)"));
}

TEST_CASE("a twin that holds too fails the proof") {
  const Outcome outcome = prove_with(masked_is_small, {7, 3});
  CHECK(outcome.shipped.verdict == Verdict::Proved);
  CHECK_FALSE(outcome.passed());
  CHECK_THAT(as_json({&outcome, 1}), mentions(R"("failed": 1)"));
}

TEST_CASE("a false claim fails, with its counter-example") {
  const Outcome outcome = prove_with([](Statement& s) { s.claim(s.bits("x", 8) != 5); });
  CHECK_FALSE(outcome.passed());
  CHECK_THAT(as_table({&outcome, 1}), mentions("FAILED") && mentions("refuted by x=#x05"));
}

TEST_CASE("assumptions that nothing meets fail the proof") {
  const Outcome outcome = prove_with([](Statement& s) {
    s.assume(s.below("x", s.constant(7)) == 7);
    s.claim(s.context().bool_val(false));
  });
  CHECK(outcome.shipped.verdict == Verdict::Vacuous);
  CHECK(outcome.twin.verdict == Verdict::Refuted);
  CHECK_FALSE(outcome.passed());
}

TEST_CASE("a false lemma proves nothing") {
  const Outcome outcome = prove_with([](Statement& s) {
    const z3::expr is_five = s.natural("x") == 5;
    s.use_lemma(is_five);
    s.claim(is_five);
  });
  CHECK(outcome.shipped.verdict == Verdict::Unknown);
}

TEST_CASE("an operation that C++ leaves undefined, or an index that wraps, fails the proof") {
  const auto refuted = [](void (*state)(Statement&)) {
    return prove_with(state).shipped.verdict == Verdict::Refuted;
  };
  CHECK_FALSE(refuted([](Statement& s) { Word{1} << Word(s.below("x", 32)); }));
  CHECK(refuted([](Statement& s) { Word{1} << Word(s.below("x", 33)); }));
  CHECK(refuted([](Statement& s) { Word{1} >> Word(s.below("x", 33)); }));
  CHECK(refuted([](Statement& s) { Word{1} / Word(s.below("x", 2)); }));
  CHECK(refuted([](Statement& s) { Word{1} % Word(s.below("x", 2)); }));
  CHECK_FALSE(refuted([](Statement&) { Index{UINT64_MAX - 1} + Index{1}; }));
  CHECK(refuted([](Statement&) { Index{UINT64_MAX} + Index{1}; }));
  CHECK(refuted([](Statement&) { Index{1} - Index{2}; }));
}

TEST_CASE("a symbolic word computes what an unsigned integer does") {
  const auto mix = [](const auto& a, const auto& b) {
    using W = std::decay_t<decltype(a)>;
    return ((a / b) ^ (a % b) ^ (a >> W{3}) ^ (b << W{29})) + ((a * b - b) & (~a | b));
  };
  const Statement statement(std::nullopt);
  for (const std::uint32_t a : {0U, 0x80000000U, 0xFFFFFFF3U}) {
    for (const std::uint32_t b : {7U, 0x9E3779B9U}) {
      CHECK(mix(Word{a}, Word{b}).value().simplify().get_numeral_uint() == mix(a, b));
    }
  }
}

TEST_CASE("emitted files give the same answers when they are read back") {
  const test::TemporaryFolder folder;
  for (const Proof& proof : select_proofs(std::vector<std::string>{"limbs.recombine", "goz1"})) {
    emit(prove(proof), folder.path());
    for (const auto& [suffix, answer] : {std::pair{".smt2", z3::unsat}, {".twin.smt2", z3::sat}}) {
      z3::context context;
      z3::solver solver(context);
      solver.from_file((folder.path() / (proof.name + suffix)).c_str());
      CHECK(solver.check() == answer);
    }
  }
}

TEST_CASE("proofs are picked by name, topic or family") {
  const auto count = [](const std::vector<std::string>& names) {
    return select_proofs(names).size();
  };
  CHECK(count({"limbs.unscale"}) == 1);
  CHECK(count({"tiles", "tiles.onto"}) == 2);
  CHECK(count({"ternary"}) > count({"fast"}));
  CHECK_THROWS_WITH(count({"tiles", "tile"}), mentions("'tile'"));
  for (const Proof& proof : select_proofs({})) CHECK(count({proof.name}) == 1);
}

}  // namespace
}  // namespace myelin::proofs
