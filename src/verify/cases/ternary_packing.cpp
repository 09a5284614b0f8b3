#include "verify/cases/ternary.hpp"

namespace myelin::verify {
namespace {

using Word = std::uint32_t;

/// What one thread, one warp and one block take.
std::size_t draw_length(Choices& choices, std::size_t most) {
  constexpr std::size_t kBlock = kTritsPerWord * bits::kElementwiseThreads;
  return choices.size({kTritsPerWord, kBitsPerWord, kTritsPerWord * 32, kBlock, 2 * kBlock}, most);
}

Shape draw_vector_or_matrix(Choices& choices) {
  const std::size_t rows = choices.size({2, 32}, 70);
  const bool matrix = choices.below(3) != 0;
  const std::size_t columns = draw_length(choices, matrix ? 30000 / (rows + 1) : 30000);
  return matrix ? Shape{rows, columns} : Shape{columns};
}

Op pack_binary_op() {
  Op op{"pack_binary",
        "ternary",
        "Packs bytes into bits, 32 to a word",
        {{"values", "[n]; anything but 0 is a 1", {Dtype::U8}, {1}}}};
  op.draw = [](Choices& choices) {
    return Values{{{"values", choices.array(Dtype::U8, {draw_length(choices, 30000)})}}};
  };
  op.oracle = [](const Values& in) {
    const auto words = oracle::pack_binary(in["values"].values<std::uint8_t>());
    return Values{{{"words", {{words.size()}, words}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto values = harness.input<std::uint8_t>("values", in["values"]);
    const auto words = harness.output<Word>("words", {ceil_div(values.size(), kBitsPerWord)});
    harness.call([&] { pack_binary(harness.stream(), values, words); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_pack_binary(in["values"].values<std::uint8_t>(),
                                   out["words"].values<Word>());
  };
  op.workloads = array_workloads("values", Dtype::U8, true);
  return op;
}

/// The count, once it is known that each row of words holds exactly that many.
std::size_t count_of(const Values& in, std::size_t per_word) {
  const std::size_t count = in.scalar("count");
  require_shape(in, "words", with_columns(in["words"], ceil_div(count, per_word)),
                concat("count is ", count, ", and a word holds ", per_word));
  return count;
}

Op unpack_binary_op() {
  Op op{"unpack_binary",
        "ternary",
        "Unpacks bits into bytes of 0 and 1",
        {{"words", "[ceil(count / 32)]", {Dtype::U32}, {1}},
         {"count", "how many bits", {Dtype::U64}, {0}}}};
  op.draw = [](Choices& choices) {
    const std::size_t count = draw_length(choices, 30000);
    return Values{{{"words", choices.array(Dtype::U32, {ceil_div(count, kBitsPerWord)})},
                   {"count", Tensor::scalar(count)}}};
  };
  op.oracle = [](const Values& in) {
    const std::size_t count = count_of(in, kBitsPerWord);
    return Values{
        {{"values", {{count}, oracle::unpack_binary(in["words"].values<Word>(), count)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const std::size_t count = count_of(in, kBitsPerWord);
    const auto words = harness.input<Word>("words", in["words"]);
    const auto values = harness.output<std::uint8_t>("values", {count});
    harness.call([&] { unpack_binary(harness.stream(), words, count, values); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_unpack_binary(in["words"].values<Word>(),
                                     out["values"].values<std::uint8_t>());
  };
  op.workloads = unpacking_workloads(kBitsPerWord, true);
  return op;
}

Shape packed_shape(const Tensor& values) {
  return with_columns(values, ceil_div(columns_of(values), kTritsPerWord));
}

Op pack_ternary_op() {
  Op op{"pack_ternary",
        "ternary",
        "Packs signs into 2-bit codes, 16 to a word",
        {{"values", "[K] or [M, K]; each row starts a new word", {Dtype::I8}, {1, 2}}}};
  op.draw = [](Choices& choices) {
    return Values{{{"values", choices.array(Dtype::I8, draw_vector_or_matrix(choices))}}};
  };
  op.oracle = [](const Values& in) {
    const Tensor& values = in["values"];
    const auto words =
        oracle::pack_ternary(values.values<std::int8_t>(), rows_of(values), columns_of(values));
    return Values{{{"words", {packed_shape(values), words}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Tensor& values = in["values"];
    const auto input = harness.input<std::int8_t>("values", values);
    const auto words = harness.output<Word>("words", packed_shape(values));
    harness.call(
        [&] { pack_ternary(harness.stream(), input, rows_of(values), columns_of(values), words); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Tensor& values = in["values"];
    return spec::check_pack_ternary(values.values<std::int8_t>(), rows_of(values),
                                    columns_of(values), out["words"].values<Word>());
  };
  op.workloads = array_workloads("values", Dtype::I8, false);
  return op;
}

Op unpack_ternary_op() {
  Op op{"unpack_ternary",
        "ternary",
        "Unpacks 2-bit codes into -1, 0 and 1",
        {{"words", "[ceil(count / 16)] or [M, ceil(count / 16)]", {Dtype::U32}, {1, 2}},
         {"count", "how many trits a row has", {Dtype::U64}, {0}}}};
  op.draw = [](Choices& choices) {
    Shape shape = draw_vector_or_matrix(choices);
    const std::size_t count = std::exchange(shape.back(), ceil_div(shape.back(), kTritsPerWord));
    return Values{{{"words", choices.array(Dtype::U32, shape)}, {"count", Tensor::scalar(count)}}};
  };
  op.oracle = [](const Values& in) {
    const Tensor& words = in["words"];
    const std::size_t count = count_of(in, kTritsPerWord);
    return Values{{{"values",
                    {with_columns(words, count),
                     oracle::unpack_ternary(words.values<Word>(), rows_of(words), count)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Tensor& words = in["words"];
    const std::size_t count = count_of(in, kTritsPerWord);
    const auto input = harness.input<Word>("words", words);
    const auto values = harness.output<std::int8_t>("values", with_columns(words, count));
    harness.call([&] { unpack_ternary(harness.stream(), input, rows_of(words), count, values); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Tensor& words = in["words"];
    return spec::check_unpack_ternary(words.values<Word>(), rows_of(words), in.scalar("count"),
                                      out["values"].values<std::int8_t>());
  };
  op.workloads = unpacking_workloads(kTritsPerWord, false);
  return op;
}

TernaryShape quantized_shape(const Values& in) {
  return {rows_of(in["weights"]), columns_of(in["weights"]), group_size_of(in)};
}

Values draw_quantize(Choices& choices) {
  Shape shape = draw_vector_or_matrix(choices);
  const std::size_t group_size =
      choices.below(2) == 0 ? draw_group_size(choices) : kTritsPerWord << choices.below(7);
  // Whole groups have a kernel of their own.
  if (choices.below(2) == 0 && shape.back() > group_size) shape.back() -= shape.back() % group_size;
  return {
      {{"weights", choices.array(Dtype::F32, shape)}, {"group_size", Tensor::scalar(group_size)}}};
}

Op quantize_op() {
  Op op{"ternary_quantize",
        "ternary",
        "Turns float weights into packed trits and a scale a group",
        {{"weights", "[K] or [M, K]", {Dtype::F32}, {1, 2}}, group_size_parameter()},
        draw_quantize};
  op.oracle = [](const Values& in) {
    const Tensor& weights = in["weights"];
    const TernaryMatrix matrix =
        oracle::ternary_quantize(weights.values<float>(), quantized_shape(in));
    return Values{
        {{"words", {packed_shape(weights), matrix.words}},
         {"scales", {with_columns(weights, matrix.shape.groups_per_row()), matrix.scales}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Tensor& weights = in["weights"];
    const TernaryShape shape = quantized_shape(in);
    const auto input = harness.input<float>("weights", weights);
    const auto words = harness.output<Word>("words", packed_shape(weights));
    const auto scales =
        harness.output<float>("scales", with_columns(weights, shape.groups_per_row()));
    harness.call([&] { ternary_quantize(harness.stream(), input, shape, words, scales); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_ternary_quantize(
        in["weights"].values<float>(),
        {quantized_shape(in), out["words"].values<Word>(), out["scales"].values<float>()});
  };
  op.workloads = array_workloads("weights", Dtype::F32, false);
  return op;
}

}  // namespace

void add_ternary_packing_cases(OpList& list) {
  for (const auto make :
       {pack_binary_op, unpack_binary_op, pack_ternary_op, unpack_ternary_op, quantize_op}) {
    list.add(make());
  }
}

}  // namespace myelin::verify
