#include <nanobind/stl/pair.h>

#include <cmath>
#include <limits>

#include "binding.hpp"

namespace myelin::python {
namespace {

using Triple = Tuple<Like, Like, Like>;
using detail::Reduction;

constexpr std::array<Choice<Comparison>, 7> kTests{{{"eq", Comparison::Equal},
                                                    {"ne", Comparison::NotEqual},
                                                    {"lt", Comparison::Less},
                                                    {"le", Comparison::LessEqual},
                                                    {"gt", Comparison::Greater},
                                                    {"ge", Comparison::GreaterEqual},
                                                    {"within", Comparison::Within}}};

/// A call's first input, which gives its type and its length.
class Numbers {
 public:
  Numbers(Call& call, const char* name, const Like& x, const Optional& length) : call_(call) {
    if (call.holds<float>(name, x)) {
      items = detail::items_of<View<const float>>(call.input<float>(name, x, Form::rank(1)));
    } else if (call.holds<std::int32_t>(name, x)) {
      items = detail::items_of<View<const std::int32_t>>(
          call.input<std::int32_t>(name, x, Form::rank(1)));
    } else if (call.holds<Word>(name, x)) {
      items = detail::items_of<View<const Word>>(call.input<Word>(name, x, Form::rank(1)));
    } else {
      call.refuse_dtype(name, x, "uint32, int32 or float32");
    }
    if (length) items.count = call.counts("length", *length, Form::of({}));
  }

  Shape shape() const { return {items.array.size}; }
  bool are_floats() const { return items.type == detail::NumberType::F32; }

  View<const Word> one_each(const char* name, const Array& words) const {
    return call_.input<Word>(name, words, Form::of(shape()));
  }

  /// A result of the same type.
  detail::Results output(const char* name, const Shape& of) const {
    if (are_floats()) return detail::array_of(call_.output<float>(name, of));
    if (is_signed()) return detail::array_of(call_.output<std::int32_t>(name, of));
    return detail::array_of(call_.output<Word>(name, of));
  }

  /// A double holds every number of the three types.
  Word bits_of(const char* name, double number) const {
    if (are_floats()) return std::bit_cast<Word>(static_cast<float>(number));
    const double least = is_signed() ? std::numeric_limits<std::int32_t>::min() : 0;
    if (number != std::trunc(number) || number < least || number >= least + 0x1p32)
      call_.refuse(name, " is ", number, ", which ", is_signed() ? "int32" : "uint32",
                   " cannot hold");
    return static_cast<Word>(static_cast<std::int64_t>(number));
  }

  detail::Items items{};

 private:
  bool is_signed() const { return items.type == detail::NumberType::I32; }

  Call& call_;
};

/// Values are only moved, so they keep their sign.
View<Word> values_output(Call& call, const Array& values, const Shape& shape) {
  if (!call.holds<std::int32_t>("values", values)) return call.output<Word>("out[1]", shape);
  const auto moved = call.output<std::int32_t>("out[1]", shape);
  return View<Word>(reinterpret_cast<Word*>(moved.data()), moved.size());
}

Like sorted(Call& call, const Like& keys, unsigned key_bits, const Optional& length) {
  const Numbers in(call, "keys", keys, length);
  const auto out = in.output("out", in.shape());
  return call.run([&](Stream& on) { detail::sort(on, in.items, out, key_bits); });
}

Pair sorted_pairs(Call& call, const Like& keys, const Array& values, unsigned key_bits,
                  const Optional& length) {
  const Numbers in(call, "keys", keys, length);
  const auto given = in.one_each("values", values);
  const auto out = in.output("out[0]", in.shape());
  const auto moved = values_output(call, values, in.shape());
  return call.run<Pair>(
      [&](Stream& on) { detail::sort_pairs(on, in.items, given, out, moved, key_bits); });
}

template <Reduction Kind>
Like reduced(Call& call, const Like& x, const Optional& length) {
  const Numbers in(call, "x", x, length);
  const auto out = in.output("out", {});
  return call.run([&](Stream& on) { detail::reduce(on, Kind, in.items, out); });
}

Pair least_pair(Call& call, const Like& keys, const Array& values, const Optional& length) {
  const Numbers in(call, "keys", keys, length);
  const auto given = in.one_each("values", values);
  const auto key = in.output("out[0]", {});
  const auto value = values_output(call, values, {});
  return call.run<Pair>(
      [&](Stream& on) { detail::argmin_of_pairs(on, in.items, given, key, value); });
}

template <bool Inclusive>
Like scanned(Call& call, const Like& x, const Optional& length) {
  const Numbers in(call, "x", x, length);
  const auto y = in.output("out", in.shape());
  return call.run([&](Stream& on) { detail::scan(on, Inclusive, in.items, y); });
}

Like mask_of(Call& call, const Like& x, std::string_view test, double operand,
             std::optional<double> upper, const Optional& length) {
  const Numbers in(call, "x", x, length);
  const Predicate<Word> predicate{call.choose("test", test, kTests), in.bits_of("operand", operand),
                                  in.bits_of("upper", upper.value_or(0))};
  if (upper.has_value() != (predicate.comparison == Comparison::Within))
    call.refuse("the test 'within' takes an upper end, and no other does");
  const auto mask = call.output<Word>("out", in.shape());
  return call.run([&](Stream& on) { detail::mask(on, in.items, false, predicate, mask); });
}

Pair compacted(Call& call, const Like& x, const Array& mask, const Optional& length) {
  const Numbers in(call, "x", x, length);
  const auto keeps = in.one_each("mask", mask);
  const auto kept = in.output("out[0]", in.shape());
  const auto count = call.output<Word>("out[1]", {});
  return call.run<Pair>([&](Stream& on) { detail::compact(on, in.items, keeps, kept, count); });
}

Triple runs_of(Call& call, const Like& x, const Optional& length) {
  const Numbers in(call, "x", x, length);
  const auto values = in.output("out[0]", in.shape());
  const auto lengths = call.output<Word>("out[1]", in.shape());
  const auto count = call.output<Word>("out[2]", {});
  return call.run<Triple>(
      [&](Stream& on) { detail::encode_runs(on, in.items, values, lengths, count); });
}

/// The op refuses more bins, which must not be allocated first.
View<Word> counts_for(Call& call, std::size_t bins) {
  return call.output<Word>("out", {std::min(bins, kMostHistogramBins)});
}

Like counted_values(Call& call, const Like& x, std::size_t bins, const Optional& length) {
  const Numbers in(call, "x", x, length);
  if (in.are_floats()) call.refuse_dtype("x", x, "uint32 or int32");
  const auto counts = counts_for(call, bins);
  return call.run([&](Stream& on) { detail::histogram(on, in.items, bins, counts); });
}

Like counted_ranges(Call& call, const Like& x, std::size_t bins, std::pair<double, double> range,
                    const Optional& length) {
  const Numbers in(call, "x", x, length);
  const EvenBins<Word> even{bins, in.bits_of("range[0]", range.first),
                            in.bits_of("range[1]", range.second)};
  const auto counts = counts_for(call, bins);
  return call.run([&](Stream& on) { detail::histogram_even(on, in.items, even, counts); });
}

}  // namespace

void bind_primitives(nb::module_& module) {
  const auto length = "length"_a = nb::none();
  def_op(module, "sort", sorted,
         "A stable, rising sort of uint32, int32 or float32 [n], with NaNs last. As in all the\n"
         "primitives, `length` is a count on the device, such as compact gives.",
         "keys"_a, nb::kw_only(), "key_bits"_a = kAllKeyBits, length);
  def_op(module, "sort_pairs", sorted_pairs,
         "(keys, values), sorted stably by the keys. The values are uint32 or int32.", "keys"_a,
         "values"_a, nb::kw_only(), "key_bits"_a = kAllKeyBits, length);
  def_op(module, "reduce_sum", reduced<Reduction::Sum>,
         "The sum. Integers wrap, and floats are added in a fixed order.", "x"_a, nb::kw_only(),
         length);
  def_op(module, "reduce_min", reduced<Reduction::Min>, "The least, passing over NaNs.", "x"_a,
         nb::kw_only(), length);
  def_op(module, "reduce_max", reduced<Reduction::Max>, "The greatest, passing over NaNs.", "x"_a,
         nb::kw_only(), length);
  def_op(module, "argmin_by_key", least_pair,
         "(key, value) of the least pair, by key and then by the value taken as unsigned.",
         "keys"_a, "values"_a, nb::kw_only(), length);
  def_op(module, "inclusive_scan", scanned<true>, "y[i] = x[0] + ... + x[i].", "x"_a, nb::kw_only(),
         length);
  def_op(module, "exclusive_scan", scanned<false>, "y[i] = x[0] + ... + x[i - 1].", "x"_a,
         nb::kw_only(), length);
  def_op(module, "predicate_mask", mask_of,
         "uint32 1 where `x test operand` holds, and else 0. `test` is eq, ne, lt, le, gt, ge, or\n"
         "within for operand <= x <= upper.",
         "x"_a, "test"_a, "operand"_a, "upper"_a = nb::none(), nb::kw_only(), length);
  def_op(module, "compact", compacted,
         "(values, count): the items whose 32-bit mask is not 0 are values[:count].", "x"_a,
         "mask"_a, nb::kw_only(), length);
  def_op(module, "run_length_encode", runs_of,
         "(values, lengths, count): the runs of equal neighbours are the first `count` of each.",
         "x"_a, nb::kw_only(), length);
  def_op(module, "histogram", counted_values,
         "How often each of 0 to bins - 1 occurs, for up to 256 bins.", "x"_a, "bins"_a,
         nb::kw_only(), length);
  def_op(module, "histogram_even", counted_ranges,
         "How many items lie in each of up to 256 equal parts of [range[0], range[1]).", "x"_a,
         "bins"_a, "range"_a, nb::kw_only(), length);
}

}  // namespace myelin::python
