// What the CUDA backend sees of the primitives.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/primitives.hpp"

namespace myelin::cu {

using PrimitivesOps = OpSet<ops::ReduceItems, ops::ScanItems, ops::MaskItems, ops::CompactItems,
                            ops::EncodeRuns, ops::CountValues, ops::CountRanges, ops::SortItems>;

void launch(const Launch& on, const ops::ReduceItems& op);
void launch(const Launch& on, const ops::ScanItems& op);
void launch(const Launch& on, const ops::MaskItems& op);
void launch(const Launch& on, const ops::CompactItems& op);
void launch(const Launch& on, const ops::EncodeRuns& op);
void launch(const Launch& on, const ops::CountValues& op);
void launch(const Launch& on, const ops::CountRanges& op);
void launch(const Launch& on, const ops::SortItems& op);

bool needs_workspace(const ops::ReduceItems& op, int variant);
bool needs_workspace(const ops::ScanItems& op, int variant);
bool needs_workspace(const ops::CompactItems& op, int variant);
bool needs_workspace(const ops::EncodeRuns& op, int variant);
inline bool needs_workspace(const ops::SortItems& /*op*/, int /*variant*/) { return true; }

/// Tiles of one warp, linked in the smallest groups that reach them all, so that a short input has
/// several tiles and several levels.
inline constexpr int kWarpTileVariant = 1;
inline int variants(OpSet<ops::ReduceItems> /*op*/) { return kWarpTileVariant; }
inline int variants(OpSet<ops::ScanItems> /*op*/) { return kWarpTileVariant; }
inline int variants(OpSet<ops::CompactItems> /*op*/) { return kWarpTileVariant; }
inline int variants(OpSet<ops::EncodeRuns> /*op*/) { return kWarpTileVariant; }

/// The tiles of a long sort.
inline constexpr int kLargeSortVariant = 1;
inline int variants(OpSet<ops::SortItems> /*op*/) { return kLargeSortVariant; }

KernelList primitives_kernels();

}  // namespace myelin::cu
