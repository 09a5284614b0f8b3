#include <myelin/ternary.hpp>

#include "ops/ternary/shape.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin {

using detail::argument;
using detail::element_count;
using detail::HostCall;
using detail::StreamCall;

void pack_binary(Stream& stream, View<const std::uint8_t> values, View<std::uint32_t> words) {
  const StreamCall call("pack_binary", stream);
  const std::size_t count = element_count("pack_binary", "values", 1, values.size());
  call.check(
      {argument("values", values, count), argument("words", words, ceil_div(count, kBitsPerWord))});
  if (count != 0) call.run(ops::PackBinary{values.data(), count, words.data()});
}

std::vector<std::uint32_t> pack_binary(const Context& context,
                                       std::span<const std::uint8_t> values) {
  HostCall call("pack_binary", context);
  const auto input = call.input("values", values, values.size());
  auto words = context.allocate<std::uint32_t>(ceil_div(values.size(), kBitsPerWord));
  pack_binary(call.stream(), input, words);
  return call.result(words);
}

void unpack_binary(Stream& stream, View<const std::uint32_t> words, std::size_t count,
                   View<std::uint8_t> values) {
  const StreamCall call("unpack_binary", stream);
  element_count("unpack_binary", "values", 1, count);
  call.check(
      {argument("words", words, ceil_div(count, kBitsPerWord)), argument("values", values, count)});
  if (count != 0) call.run(ops::UnpackBinary{words.data(), count, values.data()});
}

std::vector<std::uint8_t> unpack_binary(const Context& context,
                                        std::span<const std::uint32_t> words, std::size_t count) {
  HostCall call("unpack_binary", context);
  const auto input = call.input("words", words, ceil_div(count, kBitsPerWord));
  auto values = context.allocate<std::uint8_t>(count);
  unpack_binary(call.stream(), input, count, values);
  return call.result(values);
}

void pack_ternary(Stream& stream, View<const std::int8_t> values, std::size_t rows,
                  std::size_t columns, View<std::uint32_t> words) {
  const StreamCall call("pack_ternary", stream);
  const std::size_t count = element_count("pack_ternary", "values", rows, columns);
  call.check({argument("values", values, count),
              argument("words", words, rows * ceil_div(columns, kTritsPerWord))});
  if (count != 0) call.run(ops::PackTernary{values.data(), rows, columns, words.data()});
}

std::vector<std::uint32_t> pack_ternary(const Context& context, std::span<const std::int8_t> values,
                                        std::size_t rows, std::size_t columns) {
  HostCall call("pack_ternary", context);
  const auto input =
      call.input("values", values, element_count("pack_ternary", "values", rows, columns));
  auto words = context.allocate<std::uint32_t>(rows * ceil_div(columns, kTritsPerWord));
  pack_ternary(call.stream(), input, rows, columns, words);
  return call.result(words);
}

void unpack_ternary(Stream& stream, View<const std::uint32_t> words, std::size_t rows,
                    std::size_t columns, View<std::int8_t> values) {
  const StreamCall call("unpack_ternary", stream);
  const std::size_t count = element_count("unpack_ternary", "values", rows, columns);
  call.check({argument("words", words, rows * ceil_div(columns, kTritsPerWord)),
              argument("values", values, count)});
  if (count != 0) call.run(ops::UnpackTernary{words.data(), rows, columns, values.data()});
}

std::vector<std::int8_t> unpack_ternary(const Context& context,
                                        std::span<const std::uint32_t> words, std::size_t rows,
                                        std::size_t columns) {
  HostCall call("unpack_ternary", context);
  const std::size_t count = element_count("unpack_ternary", "values", rows, columns);
  const auto input = call.input("words", words, rows * ceil_div(columns, kTritsPerWord));
  auto values = context.allocate<std::int8_t>(count);
  unpack_ternary(call.stream(), input, rows, columns, values);
  return call.result(values);
}

void ternary_quantize(Stream& stream, View<const float> weights, const TernaryShape& shape,
                      View<std::uint32_t> words, View<float> scales) {
  const StreamCall call("ternary_quantize", stream);
  const TernaryShape checked = detail::checked_shape("ternary_quantize", shape);
  const std::size_t count = shape.rows * shape.columns;
  call.check({argument("weights", weights, count),
              argument("words", words, shape.rows * shape.words_per_row()),
              argument("scales", scales, shape.rows * shape.groups_per_row())});
  if (count != 0)
    call.run(ops::TernaryQuantize{weights.data(), checked, words.data(), scales.data()});
}

TernaryMatrix ternary_quantize(const Context& context, std::span<const float> weights,
                               const TernaryShape& shape) {
  HostCall call("ternary_quantize", context);
  detail::checked_shape("ternary_quantize", shape);
  const auto input = call.input("weights", weights, shape.rows * shape.columns);
  auto words = context.allocate<std::uint32_t>(shape.rows * shape.words_per_row());
  auto scales = context.allocate<float>(shape.rows * shape.groups_per_row());
  ternary_quantize(call.stream(), input, shape, words, scales);
  return {shape, call.result(words), call.result(scales)};
}

}  // namespace myelin
