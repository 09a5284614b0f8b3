// A few queries against a run of keys: the unit of work of cosine scores on the CPU.
#pragma once

#include <array>
#include <cstddef>

namespace myelin::cpu {

inline constexpr std::size_t kRunKeys = 128;
inline constexpr std::size_t kRunQueries = 3;

/// A float for each key of a run.
using RunFloats = std::array<float, kRunKeys>;
using RunScores = std::array<RunFloats, kRunQueries>;

/// At least one vector.
struct Vectors {
  const float* first;
  std::size_t count;
  std::size_t dim;

  const float* operator[](std::size_t index) const { return first + index * dim; }
};

/// What these leave past the last query or key means nothing.
struct CosineKernels {
  void (*norms)(const Vectors& keys, RunFloats& norms);
  void (*scores)(const Vectors& queries, const Vectors& keys, const RunFloats& key_norms,
                 RunScores& scores);
  /// Both for one query, in a single pass over the keys. It may be null.
  void (*lone_scores)(const float* query, const Vectors& keys, RunFloats& scores) = nullptr;
};

CosineKernels portable_cosine_kernels();

/// The portable kernels on a processor without AVX2 and FMA.
CosineKernels vector_cosine_kernels();

}  // namespace myelin::cpu
