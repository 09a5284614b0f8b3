// Matchers for Catch2 2 and 3. has_bits_of needs myelin::oracle, and the others myelin::verify.
#pragma once

#if __has_include(<catch2/matchers/catch_matchers.hpp>)
#include <catch2/matchers/catch_matchers.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <myelin/oracle/compare.hpp>
#include <myelin/verify/op_list.hpp>

namespace myelin::testing {
namespace detail {

#if __has_include(<catch2/matchers/catch_matchers.hpp>)
using Catch::Matchers::MatcherBase;
#else
using Catch::MatcherBase;
#endif

/// Matches what `judge` has nothing to say against. Catch2 asks for the description afterwards.
template <class T>
class Matcher : public MatcherBase<T> {
 public:
  Matcher(std::string claim, std::function<std::string(const T&)> judge)
      : claim_(std::move(claim)), judge_(std::move(judge)) {}

  bool match(const T& actual) const override {
    objection_ = judge_(actual);
    return objection_.empty();
  }
  std::string describe() const override {
    return objection_.empty() ? claim_ : claim_ + ", but " + objection_;
  }

 private:
  std::string claim_;
  std::function<std::string(const T&)> judge_;
  mutable std::string objection_;
};

inline std::string form_of(const verify::Tensor& tensor) {
  return std::string(to_string(tensor.dtype())) + verify::to_string(tensor.shape());
}

/// The first result that is missing, or of another type or shape.
inline std::string misfit(const verify::Values& expected, const verify::Values& actual) {
  for (const auto& [name, tensor] : expected.tensors) {
    if (!actual.tensors.contains(name)) return name + " is missing";
    if (form_of(actual[name]) != form_of(tensor))
      return name + " is " + form_of(actual[name]) + " in place of " + form_of(tensor);
  }
  return "";
}

inline std::string difference(const verify::Values& expected, const verify::Values& actual) {
  for (const auto& result : expected.tensors) {
    const auto mismatch = result.second.visit([&]<class T>(std::span<const T> values) {
      return oracle::compare(values, actual[result.first].template values<T>());
    });
    if (mismatch) return result.first + ": " + oracle::describe(*mismatch);
  }
  return "";
}

}  // namespace detail

/// CHECK_THAT(y, has_bits_of(oracle::silu(x))). Any NaN equals any NaN, and -0 is not +0.
template <class T>
detail::Matcher<std::vector<T>> has_bits_of(std::vector<T> expected) {
  return {"has the expected bits", [expected = std::move(expected)](const std::vector<T>& actual) {
            const auto mismatch = oracle::compare(expected, actual);
            return mismatch ? oracle::describe(*mismatch) : "";
          }};
}

/// Matches results that have the bits of all that the op's oracle gives for these arguments.
inline detail::Matcher<verify::Values> matches_oracle(const verify::Op& op,
                                                      const verify::Values& arguments) {
  return {"has the bits of the oracle of " + op.name,
          [expected = op.oracle(op.complete(arguments))](const verify::Values& actual) {
            const std::string misfit = detail::misfit(expected, actual);
            return misfit.empty() ? detail::difference(expected, actual) : misfit;
          }};
}

/// Matches results within the bound of the op's spec, whatever their order of summation. An op
/// without a spec is held to its oracle.
inline detail::Matcher<verify::Values> meets_spec(const verify::Op& op,
                                                  const verify::Values& arguments) {
  if (!op.spec) return matches_oracle(op, arguments);
  const verify::Values given = op.complete(arguments);
  return {"meets the spec of " + op.name,
          [given, expected = op.oracle(given), spec = op.spec](const verify::Values& actual) {
            if (std::string misfit = detail::misfit(expected, actual); !misfit.empty())
              return misfit;
            const auto violation = spec(given, actual);
            return violation
                       ? "element " + std::to_string(violation->index) + ": " + violation->message
                       : "";
          }};
}

}  // namespace myelin::testing
