// The inner loop of a product on the int8 tensor cores. It knows nothing of what the numbers mean.
//
// A block walks down the depth a step at a time. Copies run some steps ahead, into a ring in shared
// memory, and Int8Tile hands out the operands of mma_int8.
#pragma once

#include <numeric>

#include "cu/common/async_copy.cuh"
#include "cu/common/grid.cuh"
#include "cu/common/mma.cuh"

namespace myelin::cu {

/// A stage has several steps so that they share a barrier, and their instructions can interleave.
template <class Step, unsigned Stages, unsigned StepsPerStage>
struct Ring {
  static_assert(Stages >= 2);
  Step stages[Stages][StepsPerStage];

  /// Calls `fetch` to start the copies of each step in order, and `use` once those of the whole
  /// block have arrived. All threads must call this, though some may only fetch or only use.
  template <class Fetch, class Use>
  __device__ void run(unsigned steps, bool fetches, bool uses, Fetch&& fetch, Use&& use) {
    int to_fetch = fetches ? static_cast<int>(steps) : 0;
    const auto fetch_stage = [&](unsigned stage) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (step < to_fetch) fetch(stages[stage][step]);
      }
      to_fetch -= kSteps;
      commit_copies();
    };
    unsigned stage = 0;
#pragma unroll 1
    for (; stage < Stages - 1; ++stage) fetch_stage(stage);
#pragma unroll 1
    for (int left = static_cast<int>(steps); left > 0; left -= kSteps) {
      wait_for_copies<Stages - 2>();
      // This also tells that every warp is done with the stage that is filled next.
      __syncthreads();
      fetch_stage(stage);
      stage = stage == Stages - 1 ? 0 : stage + 1;
      if (uses) use_stage(stages[stage], left, use);
    }
  }

 private:
  static constexpr int kSteps = StepsPerStage;

  template <class Use>
  __device__ static void use_stage(const Step (&stage)[StepsPerStage], int left, Use& use) {
    if (left >= kSteps) {
#pragma unroll
      for (const Step& step : stage) use(step);
    } else if constexpr (kSteps > 1) {
#pragma unroll 1
      for (int step = 0; step < left; ++step) use(stage[step]);
    }
  }
};

/// Part of an operand that lies in planes: plane p holds bytes 16p to 16p + 15 of each vector in
/// turn. A block's copies are then contiguous, and ldmatrix meets no bank twice.
template <unsigned Planes, unsigned Vectors>
struct Int8Tile {
  uint4 chunks[Planes][Vectors];

  /// Eight vectors in four planes. Lane 4g + t gets bytes 4t to 4t + 3 of vector g in each plane.
  __device__ uint4 fragment(unsigned first_plane, unsigned first_vector) const {
    return load_matrices(&chunks[first_plane + lane_index() / 8][first_vector + lane_index() % 8]);
  }

  /// Sixteen vectors in two planes, in the order of mma's registers, which spares it copies: x and
  /// z are of vector g, and y and w of vector g + 8.
  __device__ uint4 tall_fragment(unsigned first_plane, unsigned first_vector) const {
    return load_matrices(
        &chunks[first_plane + lane_index() / 16][first_vector + lane_index() % 16]);
  }

 private:
  __device__ static uint4 load_matrices(const uint4* chunk) {
    uint4 result;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(result.x), "=r"(result.y), "=r"(result.z), "=r"(result.w)
                 : "r"(shared_address(chunk))
                 : "memory");
    return result;
  }
};

/// One thread's share, among a block's first `Threads`, of copying tile after tile down the planes.
template <unsigned Planes, unsigned Vectors, unsigned Threads>
class Int8TileReader {
 public:
  /// A plane has `count` vectors. Those past its end become zeros: if they repeated the last, the
  /// lanes that copy it would take turns.
  __device__ Int8TileReader(const uint4* planes, std::size_t count, std::size_t first)
      : next_(planes + plane() * count + first + vector()),
        stride_(kPlanesAtOnce * count),
        exists_(first + vector() < count) {}

  __device__ void fetch(Int8Tile<Planes, Vectors>& tile) {
    if constexpr (kPlanesAtOnce * Vectors < Threads) {
      if (plane() >= kPlanesAtOnce) return;
    }
#pragma unroll
    for (unsigned first = 0; first < Planes; first += kPlanesAtOnce) {
      copy_async(&tile.chunks[first + plane()][vector()], next_, exists_);
      next_ += stride_;
    }
  }

 private:
  static constexpr unsigned kPlanesAtOnce = std::gcd(Planes, Threads / Vectors);
  static_assert(Threads % Vectors == 0);

  __device__ static unsigned plane() { return threadIdx.x / Vectors; }
  __device__ static unsigned vector() { return threadIdx.x % Vectors; }

  const uint4* next_;
  std::size_t stride_;
  bool exists_;
};

}  // namespace myelin::cu
