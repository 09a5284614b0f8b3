#include <cfloat>
#include <cmath>
#include <stdexcept>

#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>

#include "support/catch.hpp"
#include "verdict.hpp"

namespace myelin::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint32_t>;

TEST_CASE("the spec takes the worked packings, and no word that differs in any bit") {
  const Bytes bits = {1, 0, 7, 1};
  const Int8s trits = {-128, 0, 1, 1, 1, -1, 0, 127};
  CHECK(verdict(spec::check_pack_binary(bits, Words{0xD})) == kAllowed);
  CHECK(verdict(spec::check_pack_ternary(trits, 2, 4, Words{0x52, 0x49})) == kAllowed);
  for (int bit = 0; bit < 32; ++bit) {
    CHECK(spec::check_pack_binary(bits, Words{0xDU ^ 1U << bit}));
    CHECK(spec::check_pack_ternary(trits, 2, 4, Words{0x52, 0x49U ^ 1U << bit}));
  }
  CHECK(verdict(spec::check_pack_ternary(trits, 2, 4, Words{0x52, 0x149})) ==
        "words[1] is 0x00000149, but must be 0x00000049");
}

TEST_CASE("the spec takes only the right unpacked values") {
  CHECK(verdict(spec::check_unpack_binary(Words{0xFD}, Bytes{1, 0, 1, 1})) == kAllowed);
  CHECK(verdict(spec::check_unpack_binary(Words{0xD}, Bytes{1, 0, 2, 1})) ==
        "values[2] is 2, but must be 1");
  CHECK(verdict(spec::check_unpack_ternary(Words{0xF2, 0xD}, 2, 2, Int8s{-1, 0, 1, 0})) ==
        kAllowed);
  CHECK(verdict(spec::check_unpack_ternary(Words{0xF2, 0xD}, 2, 2, Int8s{-1, 0, 1, -1})) ==
        "values[3] is -1, but must be 0");
}

TEST_CASE("the spec takes only the right scales and trits") {
  const Floats weights = {-4, 2, 1.99F, NAN, 0, -INFINITY, 0, FLT_MIN / 2, FLT_MIN, FLT_MIN / 2};
  const TernaryMatrix right{{1, 10, 4}, {0x10806}, {4, 1, FLT_MIN}};
  CHECK(verdict(spec::check_ternary_quantize(weights, right)) == kAllowed);
  for (int bit = 0; bit < 32; ++bit) {
    CHECK(spec::check_ternary_quantize(weights,
                                       {right.shape, {right.words[0] ^ 1U << bit}, right.scales}));
  }
  for (const float scale : {0.0F, -1.0F, 1 + 0x1p-23F, FLT_MIN / 2, INFINITY, NAN}) {
    CHECK_THAT(verdict(spec::check_ternary_quantize(
                   weights, {right.shape, right.words, {4, scale, FLT_MIN}})),
               mentions("scales[1]"));
  }
}

TEST_CASE("the packing and quantising oracles meet the spec") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    oracle::Random random(seed);
    const TernaryShape shape{random.below(4), random.below(70),
                             1 + random.below(seed % 2 == 0 ? 4 : 80)};
    const std::size_t rows = shape.rows;
    const std::size_t columns = shape.columns;
    Int8s values = random.trits(rows * columns);
    for (std::int8_t& value : values) value = static_cast<std::int8_t>(value * random.below(256));
    const Bytes bytes(values.begin(), values.end());
    Words noise(rows * shape.words_per_row());
    for (std::uint32_t& word : noise) word = random.next();
    const Floats weights =
        seed % 3 == 0 ? random.uniforms(values.size()) : random.boundaries(values.size());

    REQUIRE(verdict(spec::check_pack_binary(bytes, oracle::pack_binary(bytes))) == kAllowed);
    REQUIRE(verdict(spec::check_unpack_binary(noise, oracle::unpack_binary(noise, bytes.size()))) ==
            kAllowed);
    REQUIRE(verdict(spec::check_pack_ternary(
                values, rows, columns, oracle::pack_ternary(values, rows, columns))) == kAllowed);
    REQUIRE(verdict(spec::check_unpack_ternary(
                noise, rows, columns, oracle::unpack_ternary(noise, rows, columns))) == kAllowed);
    REQUIRE(verdict(spec::check_ternary_quantize(
                weights, oracle::ternary_quantize(weights, shape))) == kAllowed);
  }
}

TEST_CASE("the packing specs refuse sizes that do not fit") {
  using std::invalid_argument;
  CHECK_THROWS_WITH(spec::check_pack_binary(Bytes(33), Words(1)),
                    "words has 1 elements, which does not fit 1 x 2");
  CHECK_THROWS_AS(spec::check_pack_binary(Bytes(32), Words(2)), invalid_argument);
  CHECK_THROWS_AS(spec::check_unpack_binary(Words(1), Bytes(33)), invalid_argument);
  CHECK_THROWS_AS(spec::check_pack_ternary(Int8s(5), 2, 3, Words(2)), invalid_argument);
  CHECK_THROWS_AS(spec::check_pack_ternary(Int8s(), 1ULL << 60, 1ULL << 60, Words()),
                  invalid_argument);
  CHECK_THROWS_AS(spec::check_unpack_ternary(Words(1), 2, 3, Int8s(6)), invalid_argument);
  CHECK_THROWS_AS(spec::check_unpack_ternary(Words(2), 2, 3, Int8s(5)), invalid_argument);
  CHECK_THROWS_AS(spec::check_ternary_quantize(Floats(1), {{1, 1, 0}, {0}, {1}}), invalid_argument);
  CHECK_THROWS_AS(spec::check_ternary_quantize(Floats(1), {{1, 2, 2}, {0}, {1}}), invalid_argument);
  CHECK_THROWS_AS(spec::check_ternary_quantize(Floats(2), {{1, 2, 1}, {0}, {1}}), invalid_argument);
}

}  // namespace
}  // namespace myelin::test
