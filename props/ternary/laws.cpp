// What the ternary family promises beyond the oracle's bits. Each law is put to the backend.
#include <algorithm>
#include <bit>
#include <cmath>

#include <myelin/ternary.hpp>
#include <myelin/verify.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"
#include "support/ternary.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using verify::Dtype;
using verify::Tensor;
using verify::Values;
using Floats = std::vector<float>;

const verify::Op& op(const std::string& name) {
  static const auto list = verify::OpList::built_in();
  return list.at(name);
}

Floats product(const std::string& name, const Values& arguments) {
  return verify::run(context(), op(name), arguments)["y"].values<float>();
}

template <class T>
std::vector<T> column_of(std::span<const T> matrix, std::size_t column, std::size_t columns) {
  std::vector<T> values;
  for (std::size_t i = column; i < matrix.size(); i += columns) values.push_back(matrix[i]);
  return values;
}

/// Calls `change` on each element of an argument, if it is of this type.
template <class T, class Change>
void change_each(Values& arguments, const std::string& name, const Change& change) {
  arguments.tensors.at(name).visit([&]<class U>(std::span<U> values) {
    if constexpr (std::is_same_v<T, U>) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = change(values[i], i);
    }
  });
}

TEST_CASE("a column has the same bits alone as in any batch", "[ternary][portable]") {
  holds("batch", [](Choices& choices) -> std::string {
    Values arguments = op("ternary_gemm").complete(op("ternary_gemm").draw(choices));
    const Tensor x = arguments["x"];
    const std::size_t batch = x.shape()[1];
    if (batch == 0) return "";
    const Floats together = product("ternary_gemm", arguments);

    const std::size_t n = choices.below(batch);
    arguments.tensors.at("x") =
        x.visit([&](auto values) { return Tensor({x.shape()[0]}, column_of(values, n, batch)); });
    if (Tensor& scales = arguments.tensors.at("x_scales"); scales.size() != 0) {
      scales = Tensor({1}, Floats{scales.values<float>()[n]});
    }
    return difference(column_of<float>(together, n, batch), product("ternary_gemv", arguments));
  });
}

TEST_CASE("padding and the reserved code never reach a result", "[ternary][portable]") {
  holds("padding", [](Choices& choices) {
    const std::string name = choices.pick({"ternary_gemv", "ternary_gemm"});
    Values arguments = op(name).draw(choices);
    const std::size_t rows = arguments["words"].shape()[0];
    const std::size_t columns = arguments["x"].shape()[0];
    const auto clean = oracle::pack_ternary(
        oracle::unpack_ternary(arguments["words"].values<std::uint32_t>(), rows, columns), rows,
        columns);
    change_each<std::uint32_t>(arguments, "words",
                               [&](std::uint32_t, std::size_t i) { return clean[i]; });
    const Floats expected = product(name, arguments);

    // Every zero becomes the reserved code, and every field past the row's end +1.
    change_each<std::uint32_t>(arguments, "words", [&](std::uint32_t word, std::size_t i) {
      const std::size_t first = i % ceil_div(columns, kTritsPerWord) * kTritsPerWord;
      for (unsigned slot = 0; slot < kTritsPerWord; ++slot) {
        if (((word >> (2 * slot)) & 3U) == 0)
          word |= (first + slot < columns ? 3U : 1U) << (2 * slot);
      }
      return word;
    });
    return difference(expected, product(name, arguments));
  });
}

TEST_CASE("subnormal inputs count as zeros, and no result is subnormal", "[ternary][portable]") {
  holds("flushing", [](Choices& choices) -> std::string {
    Values arguments = op("ternary_gemm").draw(choices);
    const Floats y = product("ternary_gemm", arguments);
    if (std::ranges::any_of(y, [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; }))
      return "a subnormal result";
    for (const char* name : {"x", "scales"}) {
      change_each<float>(arguments, name, [](float value, std::size_t) {
        if (std::fpclassify(value) == FP_SUBNORMAL) return std::copysign(0.0F, value);
        return value == 0 ? std::copysign(0x1.fffffcp-127F, value) : value;
      });
    }
    return difference(y, product("ternary_gemm", arguments));
  });
}

TEST_CASE("an activation halfway between two integers goes to the even one",
          "[ternary][portable]") {
  holds("ties", [](Choices& choices) {
    // The first activation, under a zero weight, makes the block's unit 2^unit.
    const int unit = static_cast<int>(choices.below(220)) - 125;
    const auto below = static_cast<float>(choices.below(1 << 22));
    const float sign = choices.pick({1.0F, -1.0F});
    const Floats x{std::ldexp(1.0F, unit + 21), std::ldexp(sign * (below + 0.5F), unit)};
    const float even = below + std::fmod(below, 2.0F);
    const TernaryWeights weights(context(), {{1, 2}, {0b0100}, {1.0F}});
    return difference(Floats{even == 0 ? 0.0F : std::ldexp(sign * even, unit)},
                      ternary_gemv(context(), weights, x));
  });
}

TEST_CASE("a power of two moves from the scales to x with no change, however far",
          "[ternary][portable]") {
  holds("exponents", [](Choices& choices) {
    const TernaryShape shape{1 + choices.below(40), 1 + choices.below(300),
                             choices.pick<std::size_t>({128, 50})};
    TernaryMatrix matrix = test::random_matrix(shape, choices.below(1000));
    oracle::Random random(choices.below(1000));
    Floats x(shape.columns);
    // Magnitudes from 1 to 2, which stay normal at either end of the range.
    for (float& value : x)
      value = std::copysign(1 + std::abs(random.uniform()) / 2, random.uniform());
    for (float& scale : matrix.scales) scale = 1 + std::abs(scale) / 2;
    const Floats expected = ternary_gemv(context(), TernaryWeights(context(), matrix), x);

    const int shift = choices.pick({-126, -120, -106, -105, -104, 119, 120, 121, 126});
    for (float& value : x) value = std::ldexp(value, shift);
    for (float& scale : matrix.scales) scale = std::ldexp(scale, -shift);
    return difference(expected, ternary_gemv(context(), TernaryWeights(context(), matrix), x));
  });
}

TEST_CASE("a weight of exactly half the scale is kept, and the float below it is not",
          "[ternary]") {
  holds("threshold", [](Choices& choices) {
    const auto scale =
        std::bit_cast<float>(static_cast<std::uint32_t>(0x01000000 + choices.below(0x7E800000)));
    const Floats weights{scale, scale / 2, -scale / 2, std::nextafter(scale / 2, 0.0F)};
    const TernaryMatrix matrix = ternary_quantize(context(), weights, {1, 4});
    return difference(Floats{scale}, matrix.scales) + difference({0b00100101U}, matrix.words);
  });
}

TEST_CASE("unpacking gives back the signs that were packed", "[ternary]") {
  holds("round trip", [](Choices& choices) {
    const std::size_t rows = choices.below(5);
    const std::size_t columns = choices.size({16, 256}, 1000);
    auto values = choices.array(Dtype::I8, {rows, columns}).values<std::int8_t>();
    const auto words = pack_ternary(context(), values, rows, columns);
    for (std::int8_t& value : values) value = std::clamp<std::int8_t>(value, -1, 1);
    return difference(values, unpack_ternary(context(), words, rows, columns));
  });
}

}  // namespace
}  // namespace myelin::props
