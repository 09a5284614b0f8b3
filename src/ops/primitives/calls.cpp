#include <myelin/primitives.hpp>

#include "ops/call.hpp"
#include "ops/primitives/ranks.hpp"

namespace myelin {
namespace detail {
namespace {

using Word = std::uint32_t;

struct Limit {
  std::size_t items;
  const char* text;
};
/// For ops whose counts or places are 32-bit.
constexpr Limit kCountLimit{0xFFFFFFFF, "2^32 - 1"};
/// Five levels of 32 reach more tiles than this fills.
constexpr Limit kLengthLimit{std::size_t{1} << 37, "2^37"};

void require_within(const char* op, std::size_t capacity, const Limit& limit) {
  if (capacity > limit.items)
    refuse(op, ": there are ", capacity, " items, but the limit is ", limit.text);
}

template <class W>
Argument items_argument(const char* name, const WordArray<W>& array, std::size_t needed) {
  return {name,        array.words,        array.size, needed, array.words_per_item * sizeof(Word),
          array.owner, !std::is_const_v<W>};
}

/// A record's value follows its key.
template <class W>
ops::Fields<W> fields_of(const WordArray<W>& array) {
  if (array.words_per_item == 1) return {array.words};
  return {array.words, array.words == nullptr ? nullptr : array.words + 1, array.words_per_item};
}

/// A call whose first input gives the length.
class ItemsCall {
 public:
  ItemsCall(const char* op, Stream& stream, const char* name, const Items& items,
            const Limit& limit)
      : call_(op, stream), name_(name), items_(items) {
    require_within(op, capacity(), limit);
  }

  std::size_t capacity() const { return items_.array.size; }
  ops::Length length() const { return {capacity(), items_.count ? items_.count->data() : nullptr}; }

  template <class... Others>
  void check(const Others&... others) const {
    call_.check({items_argument(name_, items_.array, capacity()),
                 argument("the resident count", items_.count.value_or(View<const Word>()),
                          items_.count ? 1 : 0),
                 others...});
  }

  template <class Op>
  void run(const Op& op) const {
    call_.run(op, ops::tile_workspace_bytes(capacity() * items_.array.words_per_item));
  }
  void run(const ops::SortItems& op) const {
    call_.run(op, ops::SortWorkspace::of(capacity(), op.in.values != nullptr).bytes());
  }

 private:
  StreamCall call_;
  const char* name_;
  const Items& items_;
};

void check_key_bits(const char* op, NumberType type, unsigned key_bits) {
  if (key_bits > kAllKeyBits) refuse(op, ": key_bits is ", key_bits, ", but the limit is 32");
  if (key_bits != kAllKeyBits && type != NumberType::U32)
    refuse(op, ": only u32 keys may have fewer than 32 key_bits");
}

void check_bins(const char* op, std::size_t bins) {
  if (bins == 0 || bins > kMostHistogramBins)
    refuse(op, ": there are ", bins, " bins, but there must be 1 to ", kMostHistogramBins);
}

const char* name_of(Reduction reduction) {
  if (reduction == Reduction::Sum) return "reduce_sum";
  if (reduction == Reduction::Argmin) return "argmin_by_key";
  return reduction == Reduction::Min ? "reduce_min" : "reduce_max";
}

}  // namespace

template <class T>
const Device* owner_of(View<const T> view) {
  return Access::owner(view);
}
template const Device* owner_of(View<const std::uint32_t>);
template const Device* owner_of(View<const std::int32_t>);
template const Device* owner_of(View<const float>);
template const Device* owner_of(View<const Record<std::uint32_t>>);
template const Device* owner_of(View<const Record<std::int32_t>>);
template const Device* owner_of(View<const Record<float>>);

void sort(Stream& stream, const Items& items, const Results& sorted, unsigned key_bits) {
  const ItemsCall call("sort", stream, "items", items, kCountLimit);
  check_key_bits("sort", items.type, key_bits);
  call.check(items_argument("sorted", sorted, call.capacity()));
  call.run(ops::SortItems{items.type, key_bits, fields_of(items.array), call.length(),
                          fields_of(sorted)});
}

void sort_pairs(Stream& stream, const Items& keys, View<const Word> values,
                const Results& sorted_keys, View<Word> sorted_values, unsigned key_bits) {
  const ItemsCall call("sort_pairs", stream, "keys", keys, kCountLimit);
  check_key_bits("sort_pairs", keys.type, key_bits);
  call.check(argument("values", values, call.capacity()),
             items_argument("sorted_keys", sorted_keys, call.capacity()),
             argument("sorted_values", sorted_values, call.capacity()));
  call.run(ops::SortItems{keys.type,
                          key_bits,
                          {keys.array.words, values.data()},
                          call.length(),
                          {sorted_keys.words, sorted_values.data()}});
}

void reduce(Stream& stream, Reduction reduction, const Items& x, const Results& result) {
  const ItemsCall call(name_of(reduction), stream, "x", x, kLengthLimit);
  call.check(items_argument("the result", result, 1));
  call.run(
      ops::ReduceItems{reduction, x.type, fields_of(x.array), call.length(), fields_of(result)});
}

void argmin_of_pairs(Stream& stream, const Items& keys, View<const Word> values, const Results& key,
                     View<Word> value) {
  const ItemsCall call(name_of(Reduction::Argmin), stream, "keys", keys, kLengthLimit);
  call.check(argument("values", values, call.capacity()), items_argument("key", key, 1),
             argument("value", value, 1));
  call.run(ops::ReduceItems{Reduction::Argmin,
                            keys.type,
                            {keys.array.words, values.data()},
                            call.length(),
                            {key.words, value.data()}});
}

void scan(Stream& stream, bool inclusive, const Items& x, const Results& y) {
  const ItemsCall call(inclusive ? "inclusive_scan" : "exclusive_scan", stream, "x", x,
                       kLengthLimit);
  call.check(items_argument("y", y, call.capacity()));
  call.run(ops::ScanItems{x.type, inclusive ? 1U : 0U, x.array.words, call.length(), y.words});
}

void mask(Stream& stream, const Items& x, bool of_values, const Predicate<Word>& predicate,
          View<Word> mask) {
  const char* const name = of_values ? "value_mask" : "predicate_mask";
  const ItemsCall call(name, stream, "x", x, kLengthLimit);
  const NumberType type = of_values ? NumberType::U32 : x.type;
  const RankTest test = rank_test(name, type, predicate);
  call.check(argument("mask", mask, call.capacity()));
  const auto fields = fields_of(x.array);
  call.run(ops::MaskItems{type, test.first, test.span, test.inside ? 1U : 0U,
                          of_values ? fields.values : fields.keys, fields.stride, call.length(),
                          mask.data()});
}

void compact(Stream& stream, const Items& x, View<const Word> mask, const Results& kept,
             View<Word> count) {
  const ItemsCall call("compact", stream, "x", x, kCountLimit);
  call.check(argument("mask", mask, call.capacity()), items_argument("kept", kept, call.capacity()),
             argument("count", count, 1));
  call.run(ops::CompactItems{x.array.words, x.array.words_per_item == 1 ? 0U : 1U, mask.data(),
                             call.length(), kept.words, count.data()});
}

void histogram(Stream& stream, const Items& x, std::size_t bins, View<Word> counts) {
  const ItemsCall call("histogram", stream, "x", x, kCountLimit);
  check_bins("histogram", bins);
  call.check(argument("counts", counts, bins));
  call.run(ops::CountValues{x.array.words, call.length(), static_cast<Word>(bins), counts.data()});
}

void histogram_even(Stream& stream, const Items& x, const EvenBins<Word>& bins, View<Word> counts) {
  const ItemsCall call("histogram_even", stream, "x", x, kCountLimit);
  check_bins("histogram_even", bins.count);
  ops::CountRanges op{{x.array.words, call.length(), static_cast<Word>(bins.count), counts.data()},
                      x.type,
                      bins.lower,
                      bins.upper};
  set_edges(op);
  call.check(argument("counts", counts, bins.count));
  call.run(op);
}

void encode_runs(Stream& stream, const Items& x, const Results& values, View<Word> lengths,
                 View<Word> count) {
  const ItemsCall call("run_length_encode", stream, "x", x, kCountLimit);
  call.check(items_argument("values", values, call.capacity()),
             argument("lengths", lengths, call.capacity()), argument("count", count, 1));
  call.run(ops::EncodeRuns{x.type, x.array.words, call.length(), values.words, lengths.data(),
                           count.data()});
}

void require_mask(std::span<const Word> mask) {
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] > 1) refuse("compact: mask[", i, "] is ", mask[i], ", but must be 0 or 1");
  }
}

void refuse_wide_key(const char* op, std::size_t index, unsigned key_bits) {
  refuse(op, ": key ", index, " does not fit in ", key_bits, " bits");
}

}  // namespace detail

std::size_t primitives_workspace_bytes(std::size_t capacity) {
  detail::require_within("primitives_workspace_bytes", capacity, detail::kLengthLimit);
  return ops::tile_workspace_bytes(2 * capacity) + detail::kDeviceAlignment - 1;
}

std::size_t sort_workspace_bytes(std::size_t capacity, bool values) {
  detail::require_within("sort_workspace_bytes", capacity, detail::kCountLimit);
  return ops::SortWorkspace::of(capacity, values).bytes() + detail::kDeviceAlignment - 1;
}

}  // namespace myelin
