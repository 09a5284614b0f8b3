#include "binding.hpp"

namespace myelin::python {
namespace {

using Weights = Prepared<TernaryWeights>;

constexpr std::array<Choice<TernaryMode>, 3> kModes{
    {{"limbs", TernaryMode::Limbs},
     {"chain", TernaryMode::Chain},
     {"chain_skip_zeros", TernaryMode::ChainSkipZeros}}};

TernaryShape shape_of(const Call& call, std::size_t rows, std::size_t columns, std::size_t group) {
  if (group == 0) call.refuse("group_size must be at least 1");
  return {rows, columns, group};
}

/// Rows of words, which must be just enough for `count` items each.
Operand<const Word> packed(Call& call, nb::handle words, const Form& form, std::size_t count,
                           std::size_t per_word) {
  auto in = call.input<Word>("words", words, form);
  if (in.columns() != ceil_div(count, per_word)) {
    call.refuse("a row of words has ", in.columns(), ", but ", count, " items take ",
                ceil_div(count, per_word));
  }
  return in;
}

Like pack_bits(Call& call, const Like& values) {
  const auto in = call.input<std::uint8_t>("values", values, Form::rank(1));
  const auto words = call.output<Word>("out", {ceil_div(in.size(), kBitsPerWord)});
  return call.run([&](Stream& on) { pack_binary(on, in, words); });
}

Like unpack_bits(Call& call, const Like& words, std::size_t count) {
  const auto in = packed(call, words, Form::rank(1), count, kBitsPerWord);
  const auto values = call.output<std::uint8_t>("out", {count});
  return call.run([&](Stream& on) { unpack_binary(on, in, count, values); });
}

Like pack_trits(Call& call, const Like& values) {
  const auto in = call.input<std::int8_t>("values", values, Form::ranks(1));
  const auto words =
      call.output<Word>("out", with_tail(in.shape, {ceil_div(in.columns(), kTritsPerWord)}));
  return call.run([&](Stream& on) { pack_ternary(on, in, in.rows(), in.columns(), words); });
}

Like unpack_trits(Call& call, const Like& words, std::size_t count) {
  const auto in = packed(call, words, Form::ranks(1), count, kTritsPerWord);
  const auto values = call.output<std::int8_t>("out", with_tail(in.shape, {count}));
  return call.run([&](Stream& on) { unpack_ternary(on, in, in.rows(), count, values); });
}

Pair quantize(Call& call, const Like& weights, std::size_t group_size) {
  const auto in = call.input<float>("weights", weights, Form::ranks(1));
  const TernaryShape shape = shape_of(call, in.rows(), in.columns(), group_size);
  const auto words = call.output<Word>("out[0]", with_tail(in.shape, {shape.words_per_row()}));
  const auto scales = call.output<float>("out[1]", with_tail(in.shape, {shape.groups_per_row()}));
  return call.run<Pair>([&](Stream& on) { ternary_quantize(on, in, shape, words, scales); });
}

void make_weights(Weights* made, const Array& words, const Array& scales, std::size_t columns,
                  std::size_t group_size, const Place* place) {
  Call call("TernaryWeights", place);
  const auto trits = packed(call, words, Form::rank(2), columns, kTritsPerWord);
  const TernaryShape shape = shape_of(call, trits.rows(), columns, group_size);
  const auto factors =
      call.input<float>("scales", scales, Form::of({shape.rows, shape.groups_per_row()}));
  new (made)
      Weights(prepare(call, [&](Stream& on) { return TernaryWeights(on, shape, trits, factors); }));
}

template <class T>
Operand<const T> activations(Call& call, const Like& x, std::size_t rank, std::size_t columns) {
  auto in = call.input<T>("x", x, Form::rank(rank));
  if (in.shape[0] != columns)
    call.refuse("x has the shape ", describe(in.shape), ", but the weights have ", columns,
                " columns");
  return in;
}

/// A GEMV is the GEMM of one column.
template <std::size_t Rank>
Like product(Call& call, const Weights& prepared, const Like& x, const Optional& x_scales,
             std::string_view mode_name) {
  const TernaryWeights& weights = call.use(prepared);
  const TernaryMode mode = call.choose("mode", mode_name, kModes);
  const auto result_for = [&](Shape shape) {
    shape[0] = weights.shape().rows;
    return call.output<float>("out", shape);
  };
  if (call.holds<std::int8_t>("x", x)) {
    const auto in = activations<std::int8_t>(call, x, Rank, weights.shape().columns);
    const std::size_t batch = Rank == 1 ? 1 : in.columns();
    const auto factors = call.optional<float>("x_scales", x_scales, Form::of({batch}));
    const auto y = result_for(in.shape);
    return call.run([&](Stream& on) { ternary_gemm(on, weights, in, factors, batch, y, mode); });
  }
  if (!call.holds<float>("x", x)) call.refuse_dtype("x", x, "float32 or int8");
  if (x_scales) call.refuse("x_scales are for an int8 x");
  const auto in = activations<float>(call, x, Rank, weights.shape().columns);
  const auto y = result_for(in.shape);
  return call.run(
      [&](Stream& on) { ternary_gemm(on, weights, in, Rank == 1 ? 1 : in.columns(), y, mode); });
}

}  // namespace

void bind_ternary(nb::module_& module) {
  def_op(module, "pack_binary", pack_bits,
         "Packs uint8 or bool [n] into uint32 words, with element i at bit i % 32 of word i // 32.",
         "values"_a, nb::kw_only());
  def_op(module, "unpack_binary", unpack_bits, "The first `count` bits, as uint8 0 and 1.",
         "words"_a, "count"_a, nb::kw_only());
  def_op(module, "pack_ternary", pack_trits,
         "Packs the signs of int8 [..., K] into uint32 [..., ceil(K / 16)].", "values"_a,
         nb::kw_only());
  def_op(module, "unpack_ternary", unpack_trits,
         "The `count` trits of each row of words, as int8 -1, 0 and 1.", "words"_a, "count"_a,
         nb::kw_only());
  def_op(module, "ternary_quantize", quantize,
         "(words, scales) for float32 [..., K]: packed trits, and a scale for each group of a row.",
         "weights"_a, nb::kw_only(), "group_size"_a = 128);

  nb::class_<Weights>(module, "TernaryWeights", "A ternary matrix [M, K], laid out for products.")
      .def("__init__", make_weights, "words"_a, "scales"_a, "columns"_a, nb::kw_only(),
           "group_size"_a = 128, "context"_a = nb::none(),
           "Copies what ternary_quantize gives, for a matrix of K `columns`.")
      .def_prop_ro(
          "rows", [](const Weights& self) { return self.object.shape().rows; }, "M.")
      .def_prop_ro(
          "columns", [](const Weights& self) { return self.object.shape().columns; }, "K.");
  def_op(module, "ternary_gemv", product<1>,
         "y[M] = W x[K], for float32 x, or int8 x with an optional factor x_scales[1].\n"
         "`mode` is limbs, chain or chain_skip_zeros.",
         "weights"_a, "x"_a, nb::kw_only(), "x_scales"_a = nb::none(), "mode"_a = "limbs");
  def_op(module, "ternary_gemm", product<2>,
         "y[M, N] = W x[K, N]. Each column has the bits of its own ternary_gemv.", "weights"_a,
         "x"_a, nb::kw_only(), "x_scales"_a = nb::none(), "mode"_a = "limbs");
}

}  // namespace myelin::python
