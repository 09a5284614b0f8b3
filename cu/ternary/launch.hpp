// What the CUDA backend sees of the ternary family.
#pragma once

#include "bits/ternary_tiles.hpp"
#include "cu/kernels.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin::cu {

using TernaryOps = OpSet<ops::PackBinary, ops::UnpackBinary, ops::PackTernary, ops::UnpackTernary,
                         ops::TernaryQuantize, ops::TernaryPrepare, ops::TernaryProduct<float>,
                         ops::TernaryProduct<std::int8_t>>;

void launch(const Launch& on, const ops::PackBinary& op);
void launch(const Launch& on, const ops::UnpackBinary& op);
void launch(const Launch& on, const ops::PackTernary& op);
void launch(const Launch& on, const ops::UnpackTernary& op);
void launch(const Launch& on, const ops::TernaryQuantize& op);
void launch(const Launch& on, const ops::TernaryPrepare& op);

template <class T>
void launch(const Launch& on, const ops::TernaryProduct<T>& op);
template <class T>
bool needs_workspace(const ops::TernaryProduct<T>& op, int variant);
template <class T>
int variants(OpSet<ops::TernaryProduct<T>>);

KernelList ternary_kernels();

}  // namespace myelin::cu
