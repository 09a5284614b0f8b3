// Reductions and scans.
#include <array>
#include <numeric>
#include <tuple>

#include "backends/cpu/primitives/parts.hpp"

namespace myelin::cpu {
namespace {

using ops::NumberType;
using ops::Reduction;
using Terms = std::array<float, kPartWords>;

Terms padded(const Word* words, std::size_t count) {
  Terms terms{};
  for (std::size_t i = 0; i < count; ++i) terms[i] = std::bit_cast<float, std::uint32_t>(words[i]);
  return terms;
}

template <class Math>
std::uint32_t sum_bits(Math /*math*/, float sum) {
  return std::bit_cast<std::uint32_t>(with_gpu_nan(Math::add(sum, 0)));
}

template <class Math>
std::uint32_t sum_of(Math math, NumberType type, const Word* words, std::size_t count) {
  if (type != NumberType::F32) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += words[i];
    return sum;
  }
  Terms terms = padded(words, count);
  for (std::size_t half = kPartWords / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) terms[i] = Math::add(terms[2 * i], terms[2 * i + 1]);
  }
  return sum_bits(math, terms[0]);
}

std::uint32_t extreme_of(const ops::ReduceItems& op, const Word* words, std::size_t count) {
  constexpr std::uint32_t kSign = 0x80000000;
  const bool floats = op.type == NumberType::F32;
  const std::uint32_t reversal = floats ? kSign : 0xFFFFFFFF;
  const std::uint32_t flips = op.reduction == Reduction::Max ? reversal : 0;
  std::uint32_t best = ops::greatest_of(op.type);
  with_rank(op.type, [&](auto rank) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t key = words[i] ^ flips;
      // Of two zeros, the negative has the greater bits.
      if (rank(key) < rank(best) || (rank(key) == rank(best) && key > best)) best = key;
    }
  });
  if (floats) best = std::bit_cast<std::uint32_t>(oracle::flush(std::bit_cast<float>(best)));
  return best ^ flips;
}

/// Turns items [begin, end) into result `index`.
template <class Math>
void reduce_range(Math math, const ops::ReduceItems& op, std::size_t index, std::size_t begin,
                  std::size_t end) {
  const Word* const keys = op.in.keys;
  Word* const results = op.out.keys;
  if (op.reduction != Reduction::Argmin) {
    results[index] = op.reduction == Reduction::Sum
                         ? sum_of(math, op.type, keys + begin, end - begin)
                         : extreme_of(op, keys + begin, end - begin);
    return;
  }
  with_rank(op.type, [&](auto rank) {
    const auto order = [&](std::uint32_t key, std::uint32_t value) {
      return std::tuple(rank(key), value, ~key);
    };
    auto best = order(ops::greatest_of(op.type), 0xFFFFFFFF);
    for (std::size_t i = begin * op.in.stride; i < end * op.in.stride; i += op.in.stride)
      best = std::min(best, order(keys[i], op.in.values[i]));
    results[index] = ~std::get<2>(best);
    op.out.values[index] = std::get<1>(best);
  });
}

void reduce(const Job& job, const ops::ReduceItems& op) {
  auto* unused = reinterpret_cast<std::uint32_t*>(job.workspace);
  ops::ReduceItems step = op;
  std::size_t items = op.length.get();
  while (items > kPartWords) {
    const std::size_t parts = ceil_div(items, kPartWords);
    step.out = {unused, unused + parts};
    for_each_part(job, items,
                  [&](auto math, std::size_t index, std::size_t begin, std::size_t end) {
                    reduce_range(math, step, index, begin, end);
                  });
    step.in = {step.out.keys, step.out.values};
    items = parts;
    unused += 2 * parts;
  }
  step.out = op.out;
  for_each(job, 1, 1, [&](auto math, std::size_t) { reduce_range(math, step, 0, 0, items); });
}

/// Brent and Kung's inclusive scan in place, which makes each prefix of whole subtrees.
template <class Math>
void scan_terms(Math /*math*/, float before, float* terms, std::size_t count) {
  std::size_t span = 1;
  for (; 2 * span <= count; span *= 2) {
    for (std::size_t i = 2 * span - 1; i < count; i += 2 * span)
      terms[i] = Math::add(terms[i - span], terms[i]);
  }
  for (; span > 0; span /= 2) {
    for (std::size_t i = span - 1; i < count; i += 2 * span)
      terms[i] = Math::add(i < span ? before : terms[i - span], terms[i]);
  }
}

void scan_floats(const Job& job, const ops::ScanItems& op, std::size_t items) {
  auto* const ends = reinterpret_cast<float*>(job.workspace);
  for_each_part(job, items, [&](auto math, std::size_t index, std::size_t begin, std::size_t end) {
    ends[index] = std::bit_cast<float>(sum_of(math, op.type, op.x + begin, end - begin));
  });
  for_each(job, 1, 1,
           [&](auto math, std::size_t) { scan_terms(math, 0, ends, ceil_div(items, kPartWords)); });
  for_each_part(job, items, [&](auto math, std::size_t index, std::size_t begin, std::size_t end) {
    const float before = index == 0 ? 0 : ends[index - 1];
    Terms sums = padded(op.x + begin, end - begin);
    // The last prefix of a part is made of larger subtrees than the part.
    scan_terms(math, before, sums.data(), kPartWords - 1);
    sums.back() = ends[index];
    Word* y = op.y + begin;
    if (op.inclusive == 0) *y++ = sum_bits(math, before);
    for (std::size_t i = 0; y + i != op.y + end; ++i) y[i] = sum_bits(math, sums[i]);
  });
}

void scan(const Job& job, const ops::ScanItems& op) {
  const std::size_t items = op.length.get();
  if (op.type == NumberType::F32) return scan_floats(job, op, items);
  auto* const starts = reinterpret_cast<std::uint32_t*>(job.workspace);
  for_each_part(job, items, [&](auto math, std::size_t index, std::size_t begin, std::size_t end) {
    starts[index] = sum_of(math, op.type, op.x + begin, end - begin);
  });
  std::exclusive_scan(starts, starts + ceil_div(items, kPartWords), starts, 0U);
  for_each_part(job, items, [&](auto, std::size_t index, std::size_t begin, std::size_t end) {
    if (op.inclusive != 0) {
      std::inclusive_scan(op.x + begin, op.x + end, op.y + begin, std::plus(), starts[index]);
    } else {
      std::exclusive_scan(op.x + begin, op.x + end, op.y + begin, starts[index]);
    }
  });
}

}  // namespace

void add_primitive_sums(detail::OpTable& table) {
  add_op_with_workspace<ops::ReduceItems, reduce>(table).variants = kPortableVariant;
  add_op_with_workspace<ops::ScanItems, scan>(table).variants = kPortableVariant;
}

}  // namespace myelin::cpu
