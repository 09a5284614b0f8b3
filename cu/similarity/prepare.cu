// Splits keys and queries for the filter: a part along the keys' centre, and int8 codes for the
// rest.
#include <limits>

#include "cu/similarity/sums.cuh"

namespace myelin::cu {
namespace {

namespace filter = detail::filter;

constexpr unsigned kBlockWarps = kBlockThreads / kWarpSize;
constexpr unsigned kPlaneWords = sizeof(uint4) / sizeof(std::uint32_t);
constexpr float kInfinity = std::numeric_limits<float>::infinity();

__device__ float square_of(const float* vector, unsigned dim) {
  const auto element = [=](unsigned j) { return vector[j]; };
  return warp_dot(dim, element, element);
}

/// 0 for a vector that the filter's bound does not cover.
__device__ float inverse_norm(float square) {
  return square >= filter::kLeastSquare ? 1 / sqrtf(square) : 0;
}

template <class Element>
__device__ float warp_peak(unsigned dim, const Element& element) {
  float peak = 0;
#pragma unroll 4
  for (unsigned j = lane_index(); j < dim; j += kWarpSize) peak = fmaxf(peak, fabsf(element(j)));
  return __uint_as_float(__reduce_max_sync(kAllLanes, __float_as_uint(peak)));
}

struct Split {
  float along = 0;
  float step = 0;
  float length = 0;
  float loss = 0;
};

/// One vector's place in planes of `stride` vectors.
struct Codes {
  uint4* first;
  unsigned stride;
  unsigned planes;

  /// A warp writes code(j) for j below `count`, and zeros after them.
  template <class Code>
  __device__ void write(unsigned count, const Code& code) const {
    for (unsigned word = lane_index(); word < planes * kPlaneWords; word += kWarpSize) {
      std::uint32_t packed = 0;
#pragma unroll
      for (unsigned byte = 0; byte < sizeof packed; ++byte) {
        const unsigned j = word * sizeof packed + byte;
        if (j < count) packed |= (static_cast<std::uint32_t>(code(j)) & 0xFF) << (8 * byte);
      }
      reinterpret_cast<std::uint32_t*>(first + word / kPlaneWords * stride)[word % kPlaneWords] =
          packed;
    }
  }
  __device__ void clear() const {
    write(0, [](unsigned /*j*/) { return 0; });
  }
};

/// A warp's work. Each pass reads the vector again, from L1, so that it may have any length.
__device__ Split split(const float* vector, float inverse, const float* centre, unsigned dim,
                       const Codes& codes) {
  const auto unit = [=](unsigned j) { return __ldg(vector + j) * inverse; };
  const auto middle = [=](unsigned j) { return __ldg(centre + j); };
  const float along = warp_dot(dim, unit, middle);

  const auto rest = [=](unsigned j) { return fmaf(-along, middle(j), unit(j)); };
  const float peak = warp_peak(dim, rest);
  const bool has_codes = peak >= filter::kLeastPeak;
  const float step = has_codes ? peak / filter::kLargestCode : 0;
  const float per_step = has_codes ? filter::kLargestCode / peak : 0;

  const auto code = [=](unsigned j) { return __float2int_rn(rest(j) * per_step); };
  const auto lost = [=](unsigned j) { return fmaf(-step, static_cast<float>(code(j)), rest(j)); };
  codes.write(dim, code);
  return {along, step, sqrtf(warp_dot(dim, rest, rest)), sqrtf(warp_dot(dim, lost, lost))};
}

/// One block. Any unit vector would give right results; a good one lets fewer keys through.
__global__ void __launch_bounds__(kBlockThreads)
    find_centre(const float* keys, unsigned dim, unsigned samples, std::size_t stride,
                float* centre) {
  __shared__ float inverses[filter::kCentreSamples];
  for (unsigned sample = threadIdx.x / kWarpSize; sample < samples; sample += kBlockWarps) {
    const float inverse = inverse_norm(square_of(keys + sample * stride, dim));
    if (lane_index() == 0) inverses[sample] = inverse;
  }
  __syncthreads();
  for (unsigned j = threadIdx.x; j < dim; j += kBlockThreads) {
    float sum = 0;
#pragma unroll 4
    for (unsigned sample = 0; sample < samples; ++sample) {
      const float element = keys[sample * stride + j];
      if (inverses[sample] != 0) sum = fmaf(element, inverses[sample], sum);
    }
    centre[j] = sum;
  }
  __syncthreads();
  const float inverse = inverse_norm(square_of(centre, dim));
  __syncthreads();
  for (unsigned j = threadIdx.x; j < dim; j += kBlockThreads) centre[j] *= inverse;
}

__device__ Split split_key(const float* key, const float* centre, unsigned dim,
                           const Codes& codes) {
  const float square = square_of(key, dim);
  const float inverse = inverse_norm(square);
  if (inverse != 0) return split(key, inverse, centre, dim, codes);
  codes.clear();
  // A tiny key may score anything. A zero, infinite or NaN one never scores above 0.
  const bool tiny =
      square < filter::kLeastSquare && warp_peak(dim, [=](unsigned j) { return key[j]; }) != 0;
  return {.loss = tiny ? kInfinity : 0};
}

/// A warp takes a group. Zeros fill the last tile.
__global__ void __launch_bounds__(kBlockThreads)
    split_keys(ops::CosinePrepare op, ops::FilterLayout layout) {
  constexpr unsigned kTileKeys = bits::kFilterKeys;
  auto* const all_codes = reinterpret_cast<uint4*>(op.filter);
  auto* const terms = reinterpret_cast<float2*>(op.filter + layout.terms);
  auto* const errors = reinterpret_cast<float2*>(op.filter + layout.errors);
  const auto* const centre = reinterpret_cast<const float*>(op.filter + layout.centre);
  const auto planes = static_cast<unsigned>(layout.planes);
  const std::size_t slots = layout.tiles * kTileKeys;

  for (std::size_t group = warp_index(); group < slots / kGroupKeys; group += warp_count()) {
    float2 error{0, 0};
#pragma unroll 1
    for (std::size_t key = group * kGroupKeys; key < (group + 1) * kGroupKeys; ++key) {
      const std::size_t tile_start = key - key % kTileKeys;
      const unsigned slot = slot_of(key % kTileKeys);
      const Codes codes{all_codes + tile_start * planes + slot, kTileKeys, planes};
      Split parts;
      if (key < op.count) {
        parts = split_key(op.keys + key * op.dim, centre, op.dim, codes);
      } else {
        codes.clear();
      }
      if (lane_index() == 0) terms[tile_start + slot] = {parts.along, parts.step};
      error = {fmaxf(error.x, parts.length), fmaxf(error.y, parts.loss)};
    }
    if (lane_index() == 0) errors[group] = error;
  }
}

/// A warp takes a query. One that the bound does not cover lets every key through.
__global__ void __launch_bounds__(kBlockThreads) split_queries(Round round, Filter index) {
  const auto query = static_cast<unsigned>(warp_index());
  if (query >= round.query_count) return;
  const float* vector = round.queries + query * round.dim;
  const Codes codes{round.query_codes + query, round.query_count,
                    index.steps * static_cast<unsigned>(ops::FilterLayout::kStepPlanes)};
  const float square = square_of(vector, round.dim);
  const float inverse = inverse_norm(square);
  QueryTerms terms{.along = 0, .step = 0, .reach = 1, .loss = 0, .slack = kInfinity};
  if (inverse != 0 && square <= filter::kMostQuerySquare) {
    const Split parts = split(vector, inverse, index.centre, round.dim, codes);
    const float slack = filter::slack(round.dim);
    terms = {parts.along, parts.step, parts.length + parts.loss + slack, parts.loss, slack};
  } else {
    codes.clear();
  }
  if (lane_index() == 0) round.query_terms[query] = terms;
}

}  // namespace

void launch(const Launch& on, const ops::CosinePrepare& op) {
  const auto layout = ops::FilterLayout::of(op.count, op.dim);
  const std::size_t samples = std::min(op.count, filter::kCentreSamples);
  find_centre<<<1, kBlockThreads, 0, on.stream>>>(
      op.keys, op.dim, samples, op.count / samples * op.dim,
      reinterpret_cast<float*>(op.filter + layout.centre));
  const std::size_t spare_bytes = layout.spare_planes() * bits::kFilterKeys * sizeof(uint4);
  if (spare_bytes != 0) {
    cudaMemsetAsync(op.filter + layout.terms - spare_bytes, 0, spare_bytes, on.stream);
  }
  const std::size_t groups = layout.tiles * bits::kFilterKeys / kGroupKeys;
  split_keys<<<grid_for(on, groups, kBlockWarps), kBlockThreads, 0, on.stream>>>(op, layout);
}

void launch_split_queries(const Launch& on, const Round& round, const Filter& filter) {
  const auto blocks = static_cast<unsigned>(ceil_div(round.query_count, kBlockWarps));
  split_queries<<<blocks, kBlockThreads, 0, on.stream>>>(round, filter);
}

void list_prepare_kernels(KernelList& kernels) {
  kernels.push_back(kernel("find_centre", find_centre));
  kernels.push_back(kernel("split_keys", split_keys));
  kernels.push_back(kernel("split_queries", split_queries));
}

}  // namespace myelin::cu
