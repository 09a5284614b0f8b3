// A stable radix sort, from the lowest digit up. One kernel counts the digits of all passes, and
// then each pass is one launch.
#include "cu/primitives/sort_pass.cuh"
#include "cu/primitives/tally.cuh"

namespace myelin::cu {
namespace {

using bits::kDigitBits;
using bits::kMostPasses;
using ops::NumberType;

/// A key that no other comes after: for floats, a NaN.
__host__ __device__ Word last_key(NumberType type) { return ops::greatest_of(type) | 0x7FFFFFFF; }

/// Each pass has 8 of a tally's banks. Groups of 8 lanes take the passes in different orders.
/// Padding counts as the last digit, whose count no pass needs. The passes' links are cleared too.
__global__ void __launch_bounds__(kTallyThreads, kResidentTallies)
    count_digits_kernel(ops::SortItems op, Word key_mask, Word* counts, uint4* links,
                        unsigned tile_keys) {
  constexpr unsigned kBanks = kWarpSize / kMostPasses;
  const std::size_t length = op.length.get();
  // No tile comes after a partial one, to read its links.
  const std::size_t tiles = length / tile_keys;
  for (std::size_t i = thread_index(); i < tiles * kDigits * sizeof(Link) / sizeof(uint4);
       i += thread_count()) {
    links[i] = {};
  }

  const Tally tally(kDigits);
  for_each_part(op.in.keys, length * op.in.stride, last_key(op.type), [&](Rows& rows) {
    to_ranks(op.type, rows);
    const auto count_keys = [&](unsigned first) {
#pragma unroll
      for (unsigned turn = 0; turn < kMostPasses; ++turn) {
        const unsigned bank = (lane_index() + turn * kBanks) % kWarpSize;
        const unsigned digit = 0x4440 | bank / kBanks;
        for_each_word([&](unsigned row, unsigned k) {
          if (k % 2 == first) tally.add(__byte_perm(rows[row][k] & key_mask, 0, digit), bank);
        });
      }
    };
    count_keys(0);
    if (op.in.stride == 1) count_keys(1);
  });
  __syncthreads();
  for (unsigned i = threadIdx.x; i < kMostPasses * kDigits; i += kTallyThreads)
    atomicAdd(counts + i, tally.total<kBanks>(i % kDigits, i / kDigits * kBanks));
}

struct PassKernel {
  const char* name;
  void (*function)(SortPass);
  unsigned keys;
  unsigned shared_bytes;
};

template <unsigned Keys, bool Values, bool Floats>
constexpr PassKernel pass_kernel(const char* name) noexcept {
  using Tile = SortTile<Keys / kDigits, Values, Floats>;
  return {name, sort_pass_kernel<Tile>, Keys, sizeof(typename Tile::Shared)};
}

using bits::kLargeSortTile;
using bits::kSmallSortTile;
const PassKernel kPassKernels[] = {
    pass_kernel<kSmallSortTile, false, false>("sort_integers_short"),
    pass_kernel<kSmallSortTile, false, true>("sort_floats_short"),
    pass_kernel<kSmallSortTile, true, false>("sort_integer_pairs_short"),
    pass_kernel<kSmallSortTile, true, true>("sort_float_pairs_short"),
    pass_kernel<kLargeSortTile, false, false>("sort_integers"),
    pass_kernel<kLargeSortTile, false, true>("sort_floats"),
    pass_kernel<kLargeSortTile, true, false>("sort_integer_pairs"),
    pass_kernel<kLargeSortTile, true, true>("sort_float_pairs")};

const PassKernel& kernel_for(const ops::SortItems& op, int variant) {
  const bool large = variant == kLargeSortVariant || op.length.capacity > bits::kLongestShortSort;
  return kPassKernels[(large ? 4 : 0) + (op.in.values != nullptr ? 2 : 0) +
                      (op.type == NumberType::F32 ? 1 : 0)];
}

}  // namespace

void launch(const Launch& on, const ops::SortItems& op) {
  const std::size_t capacity = op.length.capacity;
  if (capacity == 0) return;
  const PassKernel& chosen = kernel_for(op, on.variant);
  auto* const counts = reinterpret_cast<Word*>(on.workspace);
  auto* const links = reinterpret_cast<Link*>(counts + ops::SortWorkspace::kCountWords);
  fill_words(on, counts, ops::SortWorkspace::kCountWords, 0);
  count_digits_kernel<<<tally_grid(on, capacity * op.in.stride), kTallyThreads, 0, on.stream>>>(
      op, op.key_mask(), counts, reinterpret_cast<uint4*>(links), chosen.keys);

  cudaFuncSetAttribute(chosen.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       static_cast<int>(chosen.shared_bytes));
  const auto tiles = static_cast<unsigned>(ceil_div(capacity, chosen.keys));
  ops::Fields<const Word> in = op.in;
  for (unsigned pass = 0; pass < op.passes(); ++pass) {
    const auto out = (op.passes() - pass) % 2 == 1 ? op.out : ops::spare_of(op, on.workspace);
    const unsigned shift = pass * kDigitBits;
    chosen.function<<<tiles, kDigits, chosen.shared_bytes, on.stream>>>(
        {.in = in,
         .out = out,
         .length = op.length,
         .counts = counts + pass * kDigits,
         .tickets = counts + kMostPasses * kDigits + pass,
         .links = links,
         .own_tag = 2 * pass + 1,
         .shift = shift,
         .digit_mask = op.key_mask() >> shift & (kDigits - 1),
         .digit_flips = ops::rank_of(op.type, 0) >> shift,
         .padding = last_key(op.type)});
    in = {out.keys, out.values, out.stride};
  }
}

void list_sort_kernels(KernelList& kernels) {
  kernels.push_back(kernel("count_digits", count_digits_kernel));
  for (const PassKernel& each : kPassKernels) kernels.push_back(kernel(each.name, each.function));
}

}  // namespace myelin::cu
