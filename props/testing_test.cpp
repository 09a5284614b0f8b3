// The matchers and generators that users' tests get.
#include <cmath>
#include <set>

#include <myelin/testing/catch2.hpp>
#include <myelin/testing/rapidcheck.hpp>

#include "support/catch.hpp"

namespace myelin::testing {
namespace {

using test::mentions;
using verify::Values;
using Floats = std::vector<float>;

template <class Matcher, class T>
std::string objection(const Matcher& matcher, const T& actual) {
  CHECK(!matcher.match(actual));
  return matcher.describe();
}

Values row(const char* name, Floats values) {
  const std::size_t size = values.size();
  return {{{name, {{size}, std::move(values)}}}};
}

TEST_CASE("has_bits_of tells the zeros apart, and no NaNs", "[testing]") {
  CHECK_THAT((Floats{NAN, 1}), has_bits_of(Floats{-NAN, 1}));
  CHECK_THAT(objection(has_bits_of(Floats{1, 0}), Floats{1, -0.0F}), mentions("0x80000000"));
  CHECK_THAT(objection(has_bits_of(Floats{1, 0}), Floats{1}), mentions("nothing"));
}

TEST_CASE("the spec allows the last bit that the oracle does not", "[testing]") {
  const verify::Op op = verify::OpList::built_in().at("softmax");
  const Values x = row("x", {1, 1});
  CHECK_THAT(row("y", {0.5F, 0.5F}), matches_oracle(op, x));

  const Values near = row("y", {0.5F, std::nextafter(0.5F, 0.0F)});
  CHECK_THAT(objection(matches_oracle(op, x), near), mentions("but y: "));
  CHECK_THAT(near, meets_spec(op, x));
  CHECK_THAT(objection(meets_spec(op, x), row("y", {0.5F, 0.501F})), mentions("softmax, but"));

  for (const auto& matcher : {matches_oracle(op, x), meets_spec(op, x)}) {
    CHECK_THAT(objection(matcher, row("z", {})), mentions("y is missing"));
    CHECK_THAT(objection(matcher, row("y", {1})), mentions("y is f32[1] in place of f32[2]"));
  }
}

TEST_CASE("the generators reach the boundaries", "[testing]") {
  std::set<int> classes;
  std::set<int> trits;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    classes.insert(std::fpclassify(boundary_float()(rc::Random(seed), 1).value()));
    trits.insert(trit()(rc::Random(seed), 1).value());
  }
  CHECK(classes == std::set{FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL});
  CHECK(trits == std::set{-1, 0, 1});
}

TEST_CASE("an op's arguments shrink, and print their shapes", "[testing]") {
  const auto arguments = arguments_of(verify::OpList::built_in().at("silu"));
  const auto is_long = [](const Values& values) { return values["x"].size() >= 3; };
  std::uint64_t seed = 0;
  while (arguments(rc::Random(seed), 1).value()["x"].size() < 100) ++seed;
  const Values least = rc::shrinkable::findLocalMin(arguments(rc::Random(seed), 1), is_long).first;
  CHECK(least["x"].size() < 10);
  CHECK_THAT(rc::toString(least), mentions("x=f32["));
}

}  // namespace
}  // namespace myelin::testing
