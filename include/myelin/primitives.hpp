// Sorts, reductions, scans, masks, compaction, histograms and run-length encoding, of u32, i32 and
// f32. docs/primitives.md has the rules, and <myelin/oracle/primitives.hpp> the bits.
//
// With a Stream an op queues its work on device memory. Its first input is a Buffer, a View or a
// Counted, and gives the length. Every other array needs room for that input's capacity, and is
// left alone past the result. A short array, or an output that overlaps another argument, throws an
// Error of kind InvalidInput before any work begins.
//
// With a Context an op takes vectors, spans or arrays, and returns when it is done.
//
// Float keys are ordered with both zeros and all subnormals equal, and all NaNs equal and last.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <myelin/detail/primitives.hpp>

namespace myelin {

/// The first count[0] of the items, or all if there are fewer. The count is read on the device when
/// the work runs, so an earlier call may write it. Results have the bits of a fixed length's.
template <detail::DeviceItems X>
Counted<detail::ItemOf<X>> counted(const X& items, View<const std::uint32_t> count)
  requires(!std::same_as<X, Counted<detail::ItemOf<X>>>)
{
  return {detail::view_of(items), count};
}

/// Enough workspace for any op but a sort, on up to so many numbers or records.
std::size_t primitives_workspace_bytes(std::size_t capacity);
/// Enough for a sort of keys, or with `values` of records or pairs, and for all the other ops.
std::size_t sort_workspace_bytes(std::size_t capacity, bool values);

/// A stable, rising sort of keys or of records, by the low `key_bits` of each key.
template <detail::DeviceItems X>
void sort(Stream& stream, const X& items, View<detail::ItemOf<X>> sorted,
          unsigned key_bits = kAllKeyBits) {
  detail::sort(stream, detail::items_of(items), detail::array_of(sorted), key_bits);
}

template <detail::DeviceNumbers X>
void sort_pairs(Stream& stream, const X& keys, View<const std::uint32_t> values,
                View<detail::ItemOf<X>> sorted_keys, View<std::uint32_t> sorted_values,
                unsigned key_bits = kAllKeyBits) {
  detail::sort_pairs(stream, detail::items_of(keys), values, detail::array_of(sorted_keys),
                     sorted_values, key_bits);
}

/// Integers wrap. Floats are added in pairs of neighbours, then those sums in pairs, and so on.
template <detail::DeviceNumbers X>
void reduce_sum(Stream& stream, const X& x, View<detail::ItemOf<X>> sum) {
  detail::reduce(stream, detail::Reduction::Sum, detail::items_of(x), detail::array_of(sum));
}

/// NaNs are passed over, and -0 is below +0. No items give the type's greatest number.
template <detail::DeviceNumbers X>
void reduce_min(Stream& stream, const X& x, View<detail::ItemOf<X>> min) {
  detail::reduce(stream, detail::Reduction::Min, detail::items_of(x), detail::array_of(min));
}

/// Likewise. No items give the type's least number.
template <detail::DeviceNumbers X>
void reduce_max(Stream& stream, const X& x, View<detail::ItemOf<X>> max) {
  detail::reduce(stream, detail::Reduction::Max, detail::items_of(x), detail::array_of(max));
}

/// The least record by key, then by value. A NaN key is never chosen. With none to choose, the key
/// is the type's greatest number and the value is 2^32 - 1.
template <detail::DeviceRecords X>
void argmin_by_key(Stream& stream, const X& records, View<detail::ItemOf<X>> least) {
  detail::reduce(stream, detail::Reduction::Argmin, detail::items_of(records),
                 detail::array_of(least));
}

template <detail::DeviceNumbers X>
void argmin_by_key(Stream& stream, const X& keys, View<const std::uint32_t> values,
                   View<detail::ItemOf<X>> key, View<std::uint32_t> value) {
  detail::argmin_of_pairs(stream, detail::items_of(keys), values, detail::array_of(key), value);
}

/// y[i] is the sum of x[0] to x[i]. Floats are added in an order that depends on i alone.
template <detail::DeviceNumbers X>
void inclusive_scan(Stream& stream, const X& x, View<detail::ItemOf<X>> y) {
  detail::scan(stream, true, detail::items_of(x), detail::array_of(y));
}

/// 0, and then the bits of inclusive_scan.
template <detail::DeviceNumbers X>
void exclusive_scan(Stream& stream, const X& x, View<detail::ItemOf<X>> y) {
  detail::scan(stream, false, detail::items_of(x), detail::array_of(y));
}

/// 1 for each number, or each record's key, that meets the predicate, and 0 for the others.
template <detail::DeviceItems X>
void predicate_mask(Stream& stream, const X& x,
                    const Predicate<detail::KeyOf<detail::ItemOf<X>>>& predicate,
                    View<std::uint32_t> mask) {
  detail::mask(stream, detail::items_of(x), false, detail::as_words(predicate), mask);
}

/// The same for each record's value.
template <detail::DeviceRecords X>
void value_mask(Stream& stream, const X& records, const Predicate<std::uint32_t>& predicate,
                View<std::uint32_t> mask) {
  detail::mask(stream, detail::items_of(records), true, predicate, mask);
}

/// The items whose mask is not 0, in order, and how many they are.
template <detail::DeviceItems X>
void compact(Stream& stream, const X& x, View<const std::uint32_t> mask,
             View<detail::ItemOf<X>> kept, View<std::uint32_t> count) {
  detail::compact(stream, detail::items_of(x), mask, detail::array_of(kept), count);
}

/// counts[v] is how often v occurs, for v in [0, bins). Other values are ignored.
template <detail::DeviceNumbers X>
  requires std::integral<detail::ItemOf<X>>
void histogram(Stream& stream, const X& x, std::size_t bins, View<std::uint32_t> counts) {
  detail::histogram(stream, detail::items_of(x), bins, counts);
}

/// x counts in bin floor((x - lower) * count / (upper - lower)), worked out exactly. Values outside
/// the range, and NaNs, are ignored.
template <detail::DeviceNumbers X>
void histogram_even(Stream& stream, const X& x, const EvenBins<detail::ItemOf<X>>& bins,
                    View<std::uint32_t> counts) {
  detail::histogram_even(stream, detail::items_of(x), detail::as_words(bins), counts);
}

/// Each run of neighbours that a sort takes for equal, and how many runs there are.
template <detail::DeviceNumbers X>
void run_length_encode(Stream& stream, const X& x, View<detail::ItemOf<X>> values,
                       View<std::uint32_t> lengths, View<std::uint32_t> count) {
  detail::encode_runs(stream, detail::items_of(x), detail::array_of(values), lengths, count);
}

// The same ops on host arrays.

/// This form refuses a key that does not fit in `key_bits`.
template <detail::HostItems X>
std::vector<detail::HostItem<X>> sort(const Context& context, const X& items,
                                      unsigned key_bits = kAllKeyBits) {
  detail::require_key_bits("sort", items, key_bits);
  return detail::on_host<detail::HostItem<X>>(
      context, items, std::ranges::size(items),
      [&](Stream& stream, auto in, auto out) { sort(stream, in, out, key_bits); });
}

template <detail::HostNumbers X>
Pairs<detail::HostItem<X>> sort_pairs(const Context& context, const X& keys,
                                      std::span<const std::uint32_t> values,
                                      unsigned key_bits = kAllKeyBits) {
  detail::require_key_bits("sort_pairs", keys, key_bits);
  const auto given = context.upload(values);
  auto moved = context.allocate<std::uint32_t>(std::ranges::size(keys));
  auto sorted = detail::on_host<detail::HostItem<X>>(
      context, keys, moved.size(), [&](Stream& stream, auto in, auto out) {
        sort_pairs(stream, in, given, out, moved, key_bits);
      });
  return {std::move(sorted), context.download(moved)};
}

template <detail::HostNumbers X>
detail::HostItem<X> reduce_sum(const Context& context, const X& x) {
  const auto queue = [](Stream& stream, auto in, auto out) { reduce_sum(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, x, 1, queue)[0];
}

template <detail::HostNumbers X>
detail::HostItem<X> reduce_min(const Context& context, const X& x) {
  const auto queue = [](Stream& stream, auto in, auto out) { reduce_min(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, x, 1, queue)[0];
}

template <detail::HostNumbers X>
detail::HostItem<X> reduce_max(const Context& context, const X& x) {
  const auto queue = [](Stream& stream, auto in, auto out) { reduce_max(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, x, 1, queue)[0];
}

template <detail::HostRecords X>
detail::HostItem<X> argmin_by_key(const Context& context, const X& records) {
  const auto queue = [](Stream& stream, auto in, auto out) { argmin_by_key(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, records, 1, queue)[0];
}

template <detail::HostNumbers X>
Record<detail::HostItem<X>> argmin_by_key(const Context& context, const X& keys,
                                          std::span<const std::uint32_t> values) {
  const auto given = context.upload(values);
  auto value = context.allocate<std::uint32_t>(1);
  const auto key = detail::on_host<detail::HostItem<X>>(
      context, keys, 1,
      [&](Stream& stream, auto in, auto out) { argmin_by_key(stream, in, given, out, value); });
  return {key[0], context.download(value)[0]};
}

template <detail::HostNumbers X>
std::vector<detail::HostItem<X>> inclusive_scan(const Context& context, const X& x) {
  const auto queue = [](Stream& stream, auto in, auto out) { inclusive_scan(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, x, std::ranges::size(x), queue);
}

template <detail::HostNumbers X>
std::vector<detail::HostItem<X>> exclusive_scan(const Context& context, const X& x) {
  const auto queue = [](Stream& stream, auto in, auto out) { exclusive_scan(stream, in, out); };
  return detail::on_host<detail::HostItem<X>>(context, x, std::ranges::size(x), queue);
}

template <detail::HostItems X>
std::vector<std::uint32_t> predicate_mask(
    const Context& context, const X& x,
    const Predicate<detail::KeyOf<detail::HostItem<X>>>& predicate) {
  return detail::on_host<std::uint32_t>(
      context, x, std::ranges::size(x),
      [&](Stream& stream, auto in, auto out) { predicate_mask(stream, in, predicate, out); });
}

template <detail::HostRecords X>
std::vector<std::uint32_t> value_mask(const Context& context, const X& records,
                                      const Predicate<std::uint32_t>& predicate) {
  return detail::on_host<std::uint32_t>(
      context, records, std::ranges::size(records),
      [&](Stream& stream, auto in, auto out) { value_mask(stream, in, predicate, out); });
}

/// This form refuses a mask that is neither 0 nor 1.
template <detail::HostItems X>
std::vector<detail::HostItem<X>> compact(const Context& context, const X& x,
                                         std::span<const std::uint32_t> mask) {
  detail::require_mask(mask.first(std::min<std::size_t>(mask.size(), std::ranges::size(x))));
  const auto given = context.upload(mask);
  auto kept = context.allocate<detail::HostItem<X>>(std::ranges::size(x));
  const auto count = detail::on_host<std::uint32_t>(
      context, x, 1,
      [&](Stream& stream, auto in, auto out) { compact(stream, in, given, kept, out); });
  return context.download(kept.view().subview(0, count[0]));
}

template <detail::HostNumbers X>
  requires std::integral<detail::HostItem<X>>
std::vector<std::uint32_t> histogram(const Context& context, const X& x, std::size_t bins) {
  return detail::on_host<std::uint32_t>(
      context, x, std::min(bins, kMostHistogramBins),
      [&](Stream& stream, auto in, auto out) { histogram(stream, in, bins, out); });
}

template <detail::HostNumbers X>
std::vector<std::uint32_t> histogram_even(const Context& context, const X& x,
                                          const EvenBins<detail::HostItem<X>>& bins) {
  return detail::on_host<std::uint32_t>(
      context, x, std::min(bins.count, kMostHistogramBins),
      [&](Stream& stream, auto in, auto out) { histogram_even(stream, in, bins, out); });
}

template <detail::HostNumbers X>
Runs<detail::HostItem<X>> run_length_encode(const Context& context, const X& x) {
  auto values = context.allocate<detail::HostItem<X>>(std::ranges::size(x));
  auto lengths = context.allocate<std::uint32_t>(values.size());
  const auto count =
      detail::on_host<std::uint32_t>(context, x, 1, [&](Stream& stream, auto in, auto out) {
        run_length_encode(stream, in, values, lengths, out);
      });
  return {context.download(values.view().subview(0, count[0])),
          context.download(lengths.view().subview(0, count[0]))};
}

}  // namespace myelin
