// What the CUDA backend sees of the transformer family.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/transformer.hpp"

namespace myelin::cu {

using TransformerOps = OpSet<ops::Matmul, ops::RmsNorm, ops::Rope, ops::Silu, ops::Add, ops::Mul,
                             ops::KvCacheWrite, ops::KvCacheRead, ops::Attention>;

void launch(const Launch& on, const ops::Matmul& op);
void launch(const Launch& on, const ops::RmsNorm& op);
void launch(const Launch& on, const ops::Rope& op);
void launch(const Launch& on, const ops::Silu& op);
void launch(const Launch& on, const ops::Add& op);
void launch(const Launch& on, const ops::Mul& op);
void launch(const Launch& on, const ops::KvCacheWrite& op);
void launch(const Launch& on, const ops::KvCacheRead& op);
void launch(const Launch& on, const ops::Attention& op);

bool needs_workspace(const ops::Attention& op, int variant);

/// These take the kernel of many rows or tokens, whatever the shape. Matmul's 1 has small tiles.
inline constexpr int kLargeTileVariant = 2;
inline constexpr int kPrefillVariant = 1;
inline int variants(OpSet<ops::Matmul> /*op*/) { return kLargeTileVariant; }
inline int variants(OpSet<ops::Attention> /*op*/) { return kPrefillVariant; }

KernelList transformer_kernels();

}  // namespace myelin::cu
