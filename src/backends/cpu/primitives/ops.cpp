// Masks, selections and histograms, and the family's table.
#include <array>
#include <atomic>
#include <utility>

#include "backends/cpu/primitives/parts.hpp"

namespace myelin::cpu {
namespace {

void mask(const Job& job, const ops::MaskItems& op) {
  const Word* const x = op.x;
  with_rank(op.type, [&](auto rank) {
    job.pool.for_ranges(op.length.get(), 8, [&, op](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        op.mask[i] = rank(x[i * op.stride]) - op.first <= op.span ? op.inside : op.inside ^ 1;
    });
  });
}

/// Calls keep(place, i) for each chosen item i, and gives their number.
template <class IsChosen, class Keep>
std::uint32_t select(const Job& job, std::size_t items, const IsChosen& is_chosen,
                     const Keep& keep) {
  auto* const starts = reinterpret_cast<std::uint32_t*>(job.workspace);
  for_each_part(job, items, [&](auto, std::size_t index, std::size_t begin, std::size_t end) {
    std::uint32_t count = 0;
    for (std::size_t i = begin; i < end; ++i) count += is_chosen(i) ? 1 : 0;
    starts[index] = count;
  });
  std::uint32_t total = 0;
  for (std::size_t part = 0; part < ceil_div(items, kPartWords); ++part)
    total += std::exchange(starts[part], total);
  for_each_part(job, items, [&](auto, std::size_t index, std::size_t begin, std::size_t end) {
    // A list first, since a branch on each item would be mispredicted half the time.
    std::array<std::uint16_t, kPartWords> chosen{};
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      chosen[count] = static_cast<std::uint16_t>(i - begin);
      count += is_chosen(i) ? 1 : 0;
    }
    for (std::size_t j = 0; j < count; ++j) keep(starts[index] + j, begin + chosen[j]);
  });
  return total;
}

void compact(const Job& job, const ops::CompactItems& op) {
  const Word* const x = op.x;
  Word* const kept = op.kept;
  *op.count = select(
      job, op.length.get(), [&](std::size_t i) { return op.mask[i] != 0; },
      [&](std::size_t place, std::size_t i) {
        kept[place << op.width_bits] = x[i << op.width_bits];
        if (op.width_bits != 0) kept[2 * place + 1] = x[2 * i + 1];
      });
}

void encode_runs(const Job& job, const ops::EncodeRuns& op) {
  const Word* const x = op.x;
  Word* const values = op.values;
  const std::size_t items = op.length.get();
  with_rank(op.type, [&](auto rank) {
    *op.count = select(
        job, items, [&](std::size_t i) { return i == 0 || rank(x[i]) != rank(x[i - 1]); },
        [&](std::size_t place, std::size_t i) {
          values[place] = x[i];
          op.lengths[place] = static_cast<std::uint32_t>(i);
        });
  });
  // So far, the lengths are where the runs start.
  auto end = static_cast<std::uint32_t>(items);
  for (std::size_t run = *op.count; run-- > 0;) {
    const std::uint32_t start = op.lengths[run];
    op.lengths[run] = std::exchange(end, start) - start;
  }
}

template <class BinOf>
void count_bins(const Job& job, const ops::CountValues& op, const BinOf& bin_of) {
  const Word* const x = op.x;
  std::fill_n(op.counts, op.bins, 0);
  job.pool.for_ranges(op.length.get(), 4, [&](std::size_t begin, std::size_t end) {
    std::array<std::uint32_t, kMostHistogramBins + 1> counts{};
    for (std::size_t i = begin; i < end; ++i) ++counts[std::min(bin_of(x[i]), op.bins)];
    for (std::size_t bin = 0; bin < op.bins; ++bin)
      std::atomic_ref(op.counts[bin]).fetch_add(counts[bin], std::memory_order_relaxed);
  });
}

void count_values(const Job& job, const ops::CountValues& op) {
  count_bins(job, op, [](std::uint32_t value) { return value; });
}

void count_ranges(const Job& job, const ops::CountRanges& op) {
  with_rank(op.type, [&](auto rank) {
    count_bins(job, op.into, [&](std::uint32_t key) {
      const auto* const above = std::upper_bound(op.edges, op.edges + op.into.bins + 1, rank(key));
      return static_cast<std::uint32_t>(above - op.edges - 1);
    });
  });
}

}  // namespace

void add_primitives(detail::OpTable& table) {
  add_primitive_sums(table);
  add_primitive_sort(table);
  add_op<ops::MaskItems, mask>(table);
  add_op_with_workspace<ops::CompactItems, compact>(table);
  add_op_with_workspace<ops::EncodeRuns, encode_runs>(table);
  add_op<ops::CountValues, count_values>(table);
  add_op<ops::CountRanges, count_ranges>(table);
}

}  // namespace myelin::cpu
