// What the CUDA backend sees of the SAT family.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/sat.hpp"

namespace myelin::cu {

using SatOps = OpSet<ops::SatInitialize, ops::SatStep, ops::SatScores, ops::SatCheck,
                     ops::SatFindBest, ops::SatExtract>;

void launch(const Launch& on, const ops::SatInitialize& op);
void launch(const Launch& on, const ops::SatStep& op);
void launch(const Launch& on, const ops::SatScores& op);
void launch(const Launch& on, const ops::SatCheck& op);
void launch(const Launch& on, const ops::SatFindBest& op);
void launch(const Launch& on, const ops::SatExtract& op);

bool needs_workspace(const ops::SatStep& op, int variant);

/// Keeps the walkers in the workspace, as for a formula too large for shared memory.
inline constexpr int kWalkInWorkspaceVariant = 1;
inline int variants(OpSet<ops::SatStep> /*op*/) { return kWalkInWorkspaceVariant; }

KernelList sat_walk_kernels();
KernelList sat_kernels();

}  // namespace myelin::cu
