// The activations of a tiled product, as they lie in the workspace.
//
// A slice is 128 activations of a column. Each of its limbs takes eight planes of
// cu/common/tile_loop.cuh. Plane 4s + q holds quad q of words 4s to 4s + 3, so that ldmatrix gives
// a lane the activations of one word.
#pragma once

#include "cu/ternary/steps.cuh"

namespace myelin::cu {

inline constexpr unsigned kSliceLength = kTernaryFloatBlock;
inline constexpr unsigned kLimbPlanes = kSliceLength / sizeof(uint4);

struct Slices {
  /// [slice][limb][plane][column]
  uint4* limbs;
  /// [slice][column], for float activations: the factor and the excess of a bits::BlockScale.
  uint2* scales;
  unsigned count;
  unsigned per_group;
};

/// Queues the kernel that fills the workspace.
template <class T>
Slices write_slices(const Launch& on, const ops::TernaryProduct<T>& op);

}  // namespace myelin::cu
