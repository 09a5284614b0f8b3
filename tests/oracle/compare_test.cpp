#include <myelin/oracle/compare.hpp>

#include <cmath>

#include "reference/operands.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

template <class T>
std::string difference(const std::vector<T>& expected, const std::vector<T>& actual) {
  const auto mismatch = oracle::compare(expected, actual);
  return mismatch ? oracle::describe(*mismatch) : "none";
}

TEST_CASE("any NaN equals any NaN, and nothing else is tolerated") {
  CHECK(oracle::same_bits(from_bits(0x7FFFFFFF), from_bits(0xFF800001)));
  CHECK(oracle::same_bits(INFINITY, INFINITY));
  CHECK_FALSE(oracle::same_bits(NAN, INFINITY));
  CHECK_FALSE(oracle::same_bits(1, NAN));
  CHECK_FALSE(oracle::same_bits(0.0F, -0.0F));
  CHECK_FALSE(oracle::same_bits(0.0F, from_bits(1)));
  CHECK_FALSE(oracle::same_bits(1, from_bits(0x3F800001)));
  CHECK(difference<float>({NAN, 1}, {-NAN, 1}) == "none");
}

TEST_CASE("a mismatch gives the first index, both values and a count") {
  CHECK(difference<float>({1, 0.0F, 2, 3}, {1, -0.0F, 2, 4}) ==
        "first difference at index 1: expected 0 (0x00000000), got -0 (0x80000000); 2 elements "
        "differ");
  CHECK(difference<float>({0}, {from_bits(0x00400000)}) ==
        "first difference at index 0: expected 0 (0x00000000), got 5.8774718e-39 (0x00400000); 1 "
        "element differs");
  CHECK_THAT(difference<std::int8_t>({-1}, {1}), mentions("expected -1 (0xFF), got 1 (0x01)"));
  CHECK_THAT(difference<std::uint8_t>({255}, {0}), mentions("expected 255 (0xFF), got 0 (0x00)"));
  CHECK_THAT(difference<std::int32_t>({-2}, {0}), mentions("-2 (0xFFFFFFFE)"));
  CHECK_THAT(difference<std::uint32_t>({0x7FC00000}, {0x7FC00001}),
             mentions("2143289345 (0x7FC00001)"));
  CHECK_THAT(difference<std::uint64_t>({1ULL << 63}, {0}), mentions("(0x8000000000000000)"));
}

TEST_CASE("arrays of different lengths differ") {
  CHECK(difference<float>({}, {}) == "none");
  CHECK_THAT(difference<float>({1, 2, 3}, {1}),
             mentions("index 1: expected 2 (0x40000000), got nothing; 2 elements"));
  CHECK_THAT(difference<float>({}, {NAN}), mentions("index 0: expected nothing, got nan"));
}

TEST_CASE("a report names the op, the shape and the seed") {
  const oracle::Mismatch mismatch{2, "1.5 (0x3FC00000)", "2 (0x40000000)", 1};
  CHECK(oracle::report(mismatch, "ternary_gemv", "M=3 K=131", 68) ==
        "ternary_gemv [M=3 K=131], seed 68: first difference at index 2: expected 1.5 "
        "(0x3FC00000), got 2 (0x40000000); 1 element differs");
}

}  // namespace
}  // namespace myelin::test
