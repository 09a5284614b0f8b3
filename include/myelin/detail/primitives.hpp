// What the templates of <myelin/primitives.hpp> stand on: the library's calls on arrays whose type
// is a run-time value. Nothing in the namespace `detail` is public.
#pragma once

#include <bit>
#include <optional>
#include <ranges>
#include <span>

#include <myelin/context.hpp>
#include <myelin/primitives_types.hpp>

namespace myelin {

/// A view whose length is a count on the device. myelin::counted makes one.
template <class T>
struct Counted {
  View<const T> items;
  View<const std::uint32_t> count;
};

namespace detail {

template <Number T>
T key_of(T number) {
  return number;
}
template <Number Key>
Key key_of(Record<Key> record) {
  return record.key;
}
template <class T>
using KeyOf = decltype(key_of(std::declval<T>()));

template <class T>
View<const T> view_of(const Buffer<T>& buffer) {
  return buffer.view();
}
template <class T>
View<const T> view_of(View<T> view) {
  return view;
}
template <class T>
View<const T> view_of(const Counted<T>& counted) {
  return counted.items;
}
template <class X>
using ItemOf = std::remove_cvref_t<decltype(*view_of(std::declval<const X&>()).data())>;
template <std::ranges::contiguous_range X>
using HostItem = std::ranges::range_value_t<X>;

template <class X>
concept DeviceItems = Number<KeyOf<ItemOf<X>>>;
template <class X>
concept DeviceNumbers = Number<ItemOf<X>>;
template <class X>
concept DeviceRecords = DeviceItems<X> && !DeviceNumbers<X>;
template <class X>
concept HostItems = Number<KeyOf<HostItem<X>>>;
template <class X>
concept HostNumbers = Number<HostItem<X>>;
template <class X>
concept HostRecords = HostItems<X> && !HostNumbers<X>;

/// A view of numbers or records, as words.
template <class Word>
struct WordArray {
  Word* words;
  std::size_t size;
  std::size_t words_per_item;
  const Device* owner;
};
using Results = WordArray<std::uint32_t>;

struct Items {
  WordArray<const std::uint32_t> array;
  NumberType type;
  std::optional<View<const std::uint32_t>> count = std::nullopt;
};

template <class T>
const Device* owner_of(View<const T> view);

template <class T,
          class Word = std::conditional_t<std::is_const_v<T>, const std::uint32_t, std::uint32_t>>
WordArray<Word> array_of(View<T> view) {
  return {reinterpret_cast<Word*>(view.data()), view.size(),
          Number<std::remove_const_t<T>> ? 1U : 2U, owner_of(view_of(view))};
}

template <class X>
Items items_of(const X& x) {
  Items items{array_of(view_of(x)), kNumberType<KeyOf<ItemOf<X>>>};
  if constexpr (std::same_as<X, Counted<ItemOf<X>>>) items.count = x.count;
  return items;
}

template <Number T>
Predicate<std::uint32_t> as_words(const Predicate<T>& predicate) {
  return {predicate.comparison, std::bit_cast<std::uint32_t>(predicate.operand),
          std::bit_cast<std::uint32_t>(predicate.upper)};
}
template <Number T>
EvenBins<std::uint32_t> as_words(const EvenBins<T>& bins) {
  return {bins.count, std::bit_cast<std::uint32_t>(bins.lower),
          std::bit_cast<std::uint32_t>(bins.upper)};
}

void sort(Stream& stream, const Items& items, const Results& sorted, unsigned key_bits);
void sort_pairs(Stream& stream, const Items& keys, View<const std::uint32_t> values,
                const Results& sorted_keys, View<std::uint32_t> sorted_values, unsigned key_bits);
void reduce(Stream& stream, Reduction reduction, const Items& x, const Results& result);
void argmin_of_pairs(Stream& stream, const Items& keys, View<const std::uint32_t> values,
                     const Results& key, View<std::uint32_t> value);
void scan(Stream& stream, bool inclusive, const Items& x, const Results& y);
void mask(Stream& stream, const Items& x, bool of_values, const Predicate<std::uint32_t>& predicate,
          View<std::uint32_t> mask);
void compact(Stream& stream, const Items& x, View<const std::uint32_t> mask, const Results& kept,
             View<std::uint32_t> count);
void histogram(Stream& stream, const Items& x, std::size_t bins, View<std::uint32_t> counts);
void histogram_even(Stream& stream, const Items& x, const EvenBins<std::uint32_t>& bins,
                    View<std::uint32_t> counts);
void encode_runs(Stream& stream, const Items& x, const Results& values, View<std::uint32_t> lengths,
                 View<std::uint32_t> count);

void require_mask(std::span<const std::uint32_t> mask);
[[noreturn]] void refuse_wide_key(const char* op, std::size_t index, unsigned key_bits);

template <class X>
void require_key_bits(const char* op, const X& items, unsigned key_bits) {
  if constexpr (std::same_as<KeyOf<HostItem<X>>, std::uint32_t>) {
    for (std::size_t i = 0; key_bits < kAllKeyBits && i < std::ranges::size(items); ++i) {
      if (key_of(std::ranges::data(items)[i]) >> key_bits != 0) refuse_wide_key(op, i, key_bits);
    }
  }
}

/// Uploads x, waits for queue(stream, x, results), and downloads the results.
template <class T, class X, class Queue>
std::vector<T> on_host(const Context& context, const X& x, std::size_t count, const Queue& queue) {
  const auto input = context.upload(x);
  Buffer<T> results = context.allocate<T>(count);
  Stream stream = context.create_stream();
  queue(stream, input.view(), results.view());
  stream.synchronize();
  return context.download(results);
}

}  // namespace detail
}  // namespace myelin
