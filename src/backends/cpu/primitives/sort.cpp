// A radix sort from the lowest digit up. Threads share out slices of the items.
#include <utility>

#include "backends/cpu/primitives/parts.hpp"

namespace myelin::cpu {
namespace {

using bits::kDigits;

template <class DigitOf>
void sort_by_digit(const Job& job, std::size_t items, ops::Fields<const std::uint32_t> in,
                   ops::Fields<std::uint32_t> out, const DigitOf& digit_of) {
  constexpr std::size_t kMostSlices = 256;
  const std::size_t slice_items =
      std::max<std::size_t>(bits::kLargeSortTile, ceil_div(items, kMostSlices));
  const std::size_t slices = ceil_div(items, slice_items);
  // For each slice and digit: first a count, and then where the next such item goes.
  auto* const places = reinterpret_cast<std::uint32_t*>(job.workspace);
  const auto for_each_item = [&](const auto& visit) {
    job.pool.for_ranges(slices, 8 * slice_items, [&](std::size_t first, std::size_t last) {
      for (std::size_t slice = first; slice < last; ++slice) {
        const std::size_t end = std::min(items, (slice + 1) * slice_items);
        for (std::size_t i = slice * slice_items; i < end; ++i) {
          const Word* const key = in.keys + i * in.stride;
          visit(i, *key, places[slice * kDigits + digit_of(*key)]);
        }
      }
    });
  };

  std::fill_n(places, slices * kDigits, 0);
  for_each_item([](std::size_t, std::uint32_t, std::uint32_t& count) { ++count; });
  std::uint32_t next = 0;
  for (std::size_t digit = 0; digit < kDigits; ++digit) {
    for (std::size_t slice = 0; slice < slices; ++slice)
      next += std::exchange(places[slice * kDigits + digit], next);
  }
  for_each_item([&](std::size_t i, std::uint32_t key, std::uint32_t& place) {
    const std::size_t to = place++ * out.stride;
    Word* const keys = out.keys;
    keys[to] = key;
    if (in.values != nullptr) out.values[to] = in.values[i * in.stride];
  });
}

void sort(const Job& job, const ops::SortItems& op) {
  const std::size_t items = op.length.get();
  ops::Fields<const std::uint32_t> in = op.in;
  for (unsigned pass = 0; pass < op.passes(); ++pass) {
    const auto out = (op.passes() - pass) % 2 == 1 ? op.out : ops::spare_of(op, job.workspace);
    const unsigned shift = pass * bits::kDigitBits;
    const std::uint32_t mask = op.key_mask() >> shift & (kDigits - 1);
    with_rank(op.type, [&](auto rank) {
      sort_by_digit(job, items, in, out,
                    [=](std::uint32_t key) { return rank(key) >> shift & mask; });
    });
    in = {out.keys, out.values, out.stride};
  }
}

}  // namespace

void add_primitive_sort(detail::OpTable& table) {
  add_op_with_workspace<ops::SortItems, sort>(table);
}

}  // namespace myelin::cpu
