#include <myelin/oracle/inputs.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <set>

#include "reference/operands.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

TEST_CASE("a seed's values never change") {
  oracle::Random random(68);
  CHECK(random.next() == 0x051C9D6DBC0A79CA);
  CHECK(random.next() == 0xDB73D1B77F5C4672);
  CHECK(random.below(1000) == 437);
  CHECK(random.unit() == 11326379 * 0x1p-24F);
  CHECK(random.uniform() == -2451765 * 0x1p-23F);
  CHECK(random.trits(8) == std::vector<std::int8_t>{0, 0, 0, 1, 0, 1, 1, -1});
  for (const std::uint32_t bits : std::vector<std::uint32_t>{0xBF800000, 0x0B7FFFFF, 0x33FFFFF8,
                                                             0x0C72A1A9, 0x7B0000FF, 0xC1800000}) {
    CHECK(bits_of(random.boundary()) == bits);
  }
}

TEST_CASE("draws fill their ranges and stay inside them") {
  oracle::Random random(1);
  CHECK(random.below(0) == 0);
  std::set<std::uint64_t> integers;
  std::set<float> units;
  for (int i = 0; i < 2000; ++i) {
    integers.insert(random.below(3));
    units.insert(random.unit());
  }
  CHECK(integers == std::set<std::uint64_t>{0, 1, 2});
  CHECK(std::floor(*units.begin() * 100) == 0);
  CHECK(std::floor(*units.rbegin() * 100) == 99);
  const auto [least, most] = std::ranges::minmax(random.uniforms(2000));
  CHECK(std::floor(least * 100) == -100);
  CHECK(std::floor(most * 100) == 99);
  const auto trits = random.trits(100);
  CHECK(std::set<int>(trits.begin(), trits.end()) == std::set{-1, 0, 1});
}

TEST_CASE("boundary draws reach every kind that they promise") {
  std::set<std::uint32_t> seen;
  for (const float value : oracle::Random(2).boundaries(20000)) seen.insert(bits_of(value));
  // The neighbours of 1, and 2^-24 and 2^24, make ties with it.
  for (const float value :
       {0.0F, FLT_TRUE_MIN, FLT_MIN - FLT_TRUE_MIN, FLT_MIN, 0x1p-24F, 1 - 0x1p-24F, 1.0F,
        1 + 0x1p-23F, 0x1p24F, FLT_MAX, INFINITY, NAN, from_bits(0x7F800001)}) {
    CAPTURE(bits_of(value));
    CHECK(seen.contains(bits_of(value)));
    CHECK(seen.contains(bits_of(value) ^ 0x80000000));
  }
}

TEST_CASE("finite boundary draws are finite, and reach every exponent") {
  oracle::Random random(3);
  std::set<std::uint32_t> fields;
  for (int i = 0; i < 40000; ++i) fields.insert(bits_of(random.finite_boundary()) >> 23 & 0xFF);
  CHECK(fields.size() == 255);
  CHECK_FALSE(fields.contains(255));
}

}  // namespace
}  // namespace myelin::test
