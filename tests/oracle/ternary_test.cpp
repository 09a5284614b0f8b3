#include <myelin/oracle/ternary.hpp>

#include <cfloat>
#include <cmath>
#include <stdexcept>

#include "reference/products.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

using Floats = std::vector<float>;
using Int8s = std::vector<std::int8_t>;
using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint32_t>;

TEST_CASE("packing gives the worked examples", "[ternary]") {
  CHECK(oracle::pack_binary(Bytes{1, 0, 255, 2}) == Words{0xD});
  CHECK(oracle::unpack_binary(Words{0xFD}, 4) == Bytes{1, 0, 1, 1});
  CHECK(oracle::pack_ternary(Int8s{-128, 0, 1, 127}) == Words{0x52});
  CHECK(oracle::unpack_ternary(Words{0xF49}, 5) == Int8s{1, -1, 0, 1, 0});
  const Int8s matrix = {-1, 0, 1, 1, 1, -1, 0, 1};
  CHECK(oracle::pack_ternary(matrix) == Words{0x4952});
  CHECK(oracle::pack_ternary(matrix, 2, 4) == Words{0x52, 0x49});
  CHECK(oracle::unpack_ternary(Words{0x52, 0x49}, 2, 4) == matrix);
}

TEST_CASE("quantising takes the largest finite magnitude, and keeps half of it", "[ternary]") {
  const Floats weights = {-4, 2, 1.99F, NAN, 0, -INFINITY, 0, FLT_MIN / 2, FLT_MIN, FLT_MIN / 2};
  const TernaryMatrix result = oracle::ternary_quantize(weights, {1, 10, 4});
  CHECK(result.scales == Floats{4, 1, FLT_MIN});
  CHECK(oracle::unpack_ternary(result.words, 10) == Int8s{-1, 1, 0, 0, 0, -1, 0, 0, 1, 0});
}

TEST_CASE("every mode gives the worked product", "[ternary]") {
  for (const TernaryMode mode : kTernaryModes) {
    const TernaryMatrix weights = worked_example();
    CHECK(oracle::ternary_gemv(weights, Floats{1, 2, 3, 4}, mode) == Floats{13.5F, 0});
    CHECK(oracle::ternary_gemv(weights, Int8s{1, 2, 3, 4}, Floats{2}, mode) == Floats{27, 0});
    CHECK(oracle::ternary_gemm(weights, Floats{1, 1, 2, 0, 3, 0, 4, 0}, 2, mode) ==
          Floats{13.5F, -0.5F, 0, 1});
    CHECK(oracle::ternary_gemm({{2, 0, 8}}, Floats{}, 2, mode) == Floats(4));
    CHECK(oracle::ternary_gemm(weights, Floats{}, 0, mode).empty());
    CHECK(oracle::ternary_gemv({{0, 4, 8}}, Floats(4), mode).empty());
  }
}

TEST_CASE("sizes that do not fit are refused by name", "[ternary]") {
  const auto refuses = [](const auto& call, const std::string& words) {
    CHECK_THROWS_AS(call(), std::invalid_argument);
    CHECK_THROWS_WITH(call(), mentions(words));
  };
  refuses([] { oracle::unpack_binary(Words(1), 33); }, "words has 1 elements, but needs 2");
  refuses([] { oracle::unpack_ternary(Words(1), 17); }, "words has 1");
  refuses([] { oracle::pack_ternary(Int8s(5), 2, 3); }, "values has 5");
  refuses([] { oracle::pack_ternary(Int8s(), 1ULL << 32, 1ULL << 32); }, "2^64");
  refuses([] { oracle::ternary_quantize(Floats(3), {2, 2, 1}); }, "weights has 3");
  refuses([] { oracle::ternary_quantize(Floats(4), {2, 2, 0}); }, "group_size");
  refuses([] { oracle::ternary_gemv({{1, 1, 0}, {0}, {1}}, Floats(1)); }, "group_size");
  refuses([] { oracle::ternary_gemv({{2, 1, 1}, {0}, {1, 1}}, Floats(1)); }, "words has 1");
  refuses([] { oracle::ternary_gemv({{1, 2, 1}, {0}, {1}}, Floats(2)); }, "scales has 1");
  refuses([] { oracle::ternary_gemv(worked_example(), Floats(3)); }, "x has 3");
  refuses([] { oracle::ternary_gemm(worked_example(), Int8s(8), Floats(1), 2); }, "x_scales has 1");
}

}  // namespace
}  // namespace myelin::test
