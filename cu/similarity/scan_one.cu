// The filter for one query, which is bound by memory alone: the codes go straight to registers.
#include <utility>

#include "cu/common/memory.cuh"
#include "cu/similarity/ranks.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kTileKeys = bits::kFilterKeys;
constexpr unsigned kStepPlanes = ops::FilterLayout::kStepPlanes;

__device__ int add_products(uint4 a, uint4 b, int sum) {
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    sum = __dp4a(static_cast<int>(component(a, i)), static_cast<int>(component(b, i)), sum);
  }
  return sum;
}

/// A block takes a tile of keys for one query. A thread sums one slot, and then ranks one key.
__global__ void __launch_bounds__(kTileKeys, 8) scan_one(Round round, Filter filter) {
  __shared__ std::uint32_t sums[kTileKeys];
  const unsigned first_key = blockIdx.x * kTileKeys;
  const unsigned query = blockIdx.y;
  const unsigned group = (first_key + threadIdx.x) / kGroupKeys;
  if ((first_key | query | threadIdx.x) == 0) round.floods[0] = 0;
  const float2 key_terms = __ldg(filter.terms + first_key + slot_of(threadIdx.x));
  const float2 error = __ldg(filter.errors + group);

  const uint4* codes = filter.codes + (first_key * filter.planes + threadIdx.x);
  const uint4* query_codes = round.query_codes + query;
  int sum = 0;
#pragma unroll 1
  for (unsigned step = 0; step < filter.steps; ++step) {
    uint4 chunks[kStepPlanes];
#pragma unroll
    for (uint4& chunk : chunks) chunk = load_once(std::exchange(codes, codes + kTileKeys));
#pragma unroll
    for (const uint4& chunk : chunks) {
      sum = add_products(chunk, __ldg(query_codes), sum);
      query_codes += round.query_count;
    }
  }
  sums[threadIdx.x] = static_cast<std::uint32_t>(sum);
  __syncthreads();

  const QueryTerms& terms = round.query_terms[query];
  const std::uint32_t rank = with_place(
      estimate(sums[slot_of(threadIdx.x)], {terms.along, terms.step}, key_terms), lane_index());
  Ranks ranks;
  ranks.first = __reduce_max_sync(kAllLanes, rank);
  ranks.second = __reduce_max_sync(kAllLanes, rank < ranks.first ? rank : 0);
  ranks.third = __reduce_max_sync(kAllLanes, rank < ranks.second ? rank : 0);
  if (lane_index() == 0) ranks.write(round, query, group, error);
}

}  // namespace

void launch_scan_one(const Launch& on, const Round& round, const Filter& filter) {
  const dim3 grid(ceil_div(round.key_count, kTileKeys), round.query_count);
  scan_one<<<grid, kTileKeys, 0, on.stream>>>(round, filter);
}

Kernel scan_one_kernel() { return kernel("scan_one", scan_one); }

}  // namespace myelin::cu
