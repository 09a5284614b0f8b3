// What the CUDA backend sees of the similarity family.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/similarity.hpp"

namespace myelin::cu {

using SimilarityOps =
    OpSet<ops::CosineBatched, ops::CosinePrepare, ops::CosineTopK, ops::CosineBounds>;

void launch(const Launch& on, const ops::CosineBatched& op);
void launch(const Launch& on, const ops::CosinePrepare& op);

void launch(const Launch& on, const ops::CosineTopK& op);
bool needs_workspace(const ops::CosineTopK& op, int variant);
int variants(OpSet<ops::CosineTopK>);

void launch(const Launch& on, const ops::CosineBounds& op);
bool needs_workspace(const ops::CosineBounds& op, int variant);
int variants(OpSet<ops::CosineBounds>);

KernelList similarity_kernels();

}  // namespace myelin::cu
