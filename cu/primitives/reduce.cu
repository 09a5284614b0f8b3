// Sum, minimum, maximum and argmin. A block turns its tile into one item of the same kind, so each
// further launch is the same op on a shorter array.
#include "cu/primitives/tree.cuh"

namespace myelin::cu {
namespace {

using ops::NumberType;
using ops::ReduceItems;
using ops::Reduction;

// A reducer has a Value, `none` for no items, of_part and of_lanes, which all lanes call and get
// the result of, and `write`.

template <class T>
struct Sum {
  using Value = T;

  __device__ static T none(const ReduceItems& /*op*/) { return 0; }
  __device__ static T of_lanes(T term) { return sum_of_lanes(term); }
  __device__ static T of_part(const ReduceItems& op, const Part& part) {
    Rows rows;
    part.load(op.in.keys, 0, rows);
    T sums[kPartRows];
    return sum_rows(sums, [&](unsigned row) {
      return uint4{rows[row][0], rows[row][1], rows[row][2], rows[row][3]};
    });
  }
  __device__ static void write(const ReduceItems& op, std::size_t at, T sum) {
    op.out.keys[at] = sum_bits(sum);
  }
};

/// The least of the words, once some of their bits are flipped. A maximum flips their order.
template <class T>
struct Extreme {
  using Value = T;
  static constexpr bool kFloats = std::is_same_v<T, float>;

  __device__ static Word flips(const ReduceItems& op) {
    if (kFloats) return op.reduction == Reduction::Max ? 0x80000000 : 0;
    return ops::rank_of(op.type, op.reduction == Reduction::Max ? 0xFFFFFFFF : 0);
  }
  __device__ static T none(const ReduceItems& /*op*/) {
    return std::bit_cast<T>(ops::greatest_of(detail::kNumberType<T>));
  }
  __device__ static T of_lanes(T least) {
#pragma unroll
    for (unsigned span = 1; span < kWarpSize; span *= 2)
      least = min(least, from_partner(least, span));
    return least;
  }
  __device__ static T of_part(const ReduceItems& op, const Part& part) {
    const Word flipped = flips(op);
    T least = none(op);
    Rows rows;
    part.load(op.in.keys, std::bit_cast<Word>(least) ^ flipped, rows);
    for_each_word([&](unsigned row, unsigned k) {
      least = min(least, std::bit_cast<T>(rows[row][k] ^ flipped));
    });
    return of_lanes(least);
  }
  __device__ static void write(const ReduceItems& op, std::size_t at, T least) {
    op.out.keys[at] = std::bit_cast<Word>(least) ^ flips(op);
  }
};

/// Reads the values of only those keys that tie for a part's least.
struct Argmin {
  struct Value {
    Word rank;
    Word value;
    Word key;
  };

  __device__ static Value none(const ReduceItems& op) {
    const Word key = ops::greatest_of(op.type);
    return {ops::rank_of(op.type, key), 0xFFFFFFFF, key};
  }
  __device__ static Value of_lanes(const Value& mine) {
    const Word rank = __reduce_min_sync(kAllLanes, mine.rank);
    const Word value = __reduce_min_sync(kAllLanes, mine.rank == rank ? mine.value : 0xFFFFFFFF);
    const bool wins = mine.rank == rank && mine.value == value;
    return {rank, value, __reduce_max_sync(kAllLanes, wins ? mine.key : 0)};
  }
  __device__ static Value of_part(const ReduceItems& op, const Part& part) {
    Value best = none(op);
    Rows ranks;
    part.load(op.in.keys, best.key, ranks);
    to_ranks(op.type, ranks);
    // Every other word of an array of records is no key.
    const bool records = op.in.stride != 1;
    Word lowest[2] = {best.rank, best.rank};
    for_each_word(
        [&](unsigned row, unsigned k) { lowest[k % 2] = min(lowest[k % 2], ranks[row][k]); });
    const Word least =
        __reduce_min_sync(kAllLanes, records ? lowest[0] : min(lowest[0], lowest[1]));

    Word ties = 0;
    for_each_word([&](unsigned row, unsigned k) {
      if (ranks[row][k] == least) ties |= 1U << (row * kQuadWords + k);
    });
    if (records) ties &= 0x55555555;
    for (; ties != 0; ties &= ties - 1) {
      const unsigned bit = __ffs(static_cast<int>(ties)) - 1;
      const unsigned place = place_of(bit / kQuadWords, bit % kQuadWords);
      if (place >= part.count) break;
      const Value tied{least, __ldg(op.in.values + part.first + place),
                       __ldg(op.in.keys + part.first + place)};
      if (tied.rank < best.rank || tie_order(tied) < tie_order(best)) best = tied;
    }
    return of_lanes(best);
  }
  __device__ static void write(const ReduceItems& op, std::size_t at, const Value& best) {
    op.out.keys[at] = best.key;
    op.out.values[at] = best.value;
  }

 private:
  /// Among keys of one rank: the lower value, and then the key with the greater bits.
  __device__ static std::uint64_t tie_order(const Value& tied) {
    return std::uint64_t{tied.value} << 32 | ~tied.key;
  }
};

template <class Reducer>
__global__ void __launch_bounds__(bits::kMostReducedParts* kWarpSize)
    reduce_kernel(ReduceItems op) {
  __shared__ typename Reducer::Value parts[bits::kMostReducedParts];
  const auto mine = Reducer::of_part(op, Part(warp_index(), op.length.get() * op.in.stride));
  if (lane_index() == 0) parts[warp_in_block()] = mine;
  __syncthreads();
  if (warp_in_block() != 0) return;
  const auto all =
      Reducer::of_lanes(lane_index() < warps_in_block() ? parts[lane_index()] : Reducer::none(op));
  if (lane_index() == 0) Reducer::write(op, blockIdx.x * op.out.stride, all);
}

auto* kernel_for(const ReduceItems& op) {
  const bool floats = op.type == NumberType::F32;
  if (op.reduction == Reduction::Argmin) return reduce_kernel<Argmin>;
  if (op.reduction == Reduction::Sum)
    return floats ? reduce_kernel<Sum<float>> : reduce_kernel<Sum<Word>>;
  return floats ? reduce_kernel<Extreme<float>> : reduce_kernel<Extreme<Word>>;
}

std::size_t parts_of(const ReduceItems& op) {
  return std::max<std::size_t>(ceil_div(op.length.capacity * op.in.stride, kPartWords), 1);
}

}  // namespace

bool needs_workspace(const ReduceItems& op, int variant) {
  return parts_of(op) > (variant == kWarpTileVariant ? 1 : bits::kMostReducedParts);
}

void launch(const Launch& on, const ReduceItems& op) {
  const unsigned warps = on.variant == kWarpTileVariant ? 1 : bits::kTileParts;
  auto* unused = reinterpret_cast<Word*>(on.workspace);
  ReduceItems step = op;
  while (needs_workspace(step, on.variant)) {
    const auto tiles = static_cast<unsigned>(ceil_div(parts_of(step), warps));
    const std::size_t room = ceil_div(tiles, kQuadWords) * kQuadWords;
    step.out = {unused, unused + room};
    kernel_for(op)<<<tiles, warps * kWarpSize, 0, on.stream>>>(step);
    step.in = {step.out.keys, step.out.values};
    step.length = {tiles};
    unused += 2 * room;
  }
  step.out = op.out;
  kernel_for(op)<<<1, static_cast<unsigned>(parts_of(step)) * kWarpSize, 0, on.stream>>>(step);
}

void list_item_reduction_kernels(KernelList& kernels) {
  kernels.push_back(kernel("sum_integers", reduce_kernel<Sum<Word>>));
  kernels.push_back(kernel("sum_floats", reduce_kernel<Sum<float>>));
  kernels.push_back(kernel("extreme_integer", reduce_kernel<Extreme<Word>>));
  kernels.push_back(kernel("extreme_float", reduce_kernel<Extreme<float>>));
  kernels.push_back(kernel("argmin_by_key", reduce_kernel<Argmin>));
}

}  // namespace myelin::cu
