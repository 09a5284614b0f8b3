// Generators for RapidCheck. arguments_of needs myelin::verify, and the others myelin::oracle.
#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <ostream>
#include <vector>

#include <myelin/oracle/inputs.hpp>
#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

/// How RapidCheck prints a counter-example.
// NOLINTNEXTLINE(readability-identifier-naming): it looks for this name.
inline void showValue(const Values& values, std::ostream& out) { out << describe(values); }

}  // namespace myelin::verify

namespace myelin::testing {

/// -1, 0 or 1. It shrinks to 0.
inline rc::Gen<std::int8_t> trit() { return rc::gen::element<std::int8_t>(0, 1, -1); }

/// Signed zeros, subnormals, near ties, the largest and smallest exponents, infinities and NaN.
inline rc::Gen<float> boundary_float() {
  const auto seed = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  return rc::gen::map(rc::gen::noShrink(seed),
                      [](std::uint64_t drawn) { return oracle::Random(drawn).boundary(); });
}

/// The op's own edge cases, with its defaults filled in. They shrink towards small, plain ones.
inline rc::Gen<verify::Values> arguments_of(const verify::Op& op) {
  constexpr std::size_t kChoices = 64;
  const auto choice = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
  return rc::gen::map(rc::gen::container<std::vector<std::uint32_t>>(kChoices, choice),
                      [op](const std::vector<std::uint32_t>& script) {
                        verify::Choices choices({script.begin(), script.end()});
                        return op.complete(op.draw(choices));
                      });
}

}  // namespace myelin::testing
