// The parts of the ternary family, as its own files see one another.
#pragma once

#include "cu/ternary/launch.hpp"

namespace myelin::cu {

/// The GEMV kernel's shapes are numbered from 0 to this, less one.
int gemv_shapes();
/// Whether the GEMV kernel can compute this product, one column to a block.
bool gemv_fits(const ops::FastLayout& layout, std::size_t batch);
int best_gemv_shape(const Launch& on, const ops::FastLayout& layout);

/// The same for the tiled kernel.
template <class T>
int tiled_shapes();
bool tiled_fits(const ops::FastLayout& layout);
template <class T>
int best_tiled_shape(const Launch& on, const ops::TernaryProduct<T>& op);

template <class T>
void launch_gemv(const Launch& on, const ops::TernaryProduct<T>& op, int shape);
template <class T>
void launch_gemm(const Launch& on, const ops::TernaryProduct<T>& op);
template <class T>
void launch_tiled(const Launch& on, const ops::TernaryProduct<T>& op, int shape);
template <class T>
void launch_chain(const Launch& on, const ops::TernaryProduct<T>& op);

void list_packing_kernels(KernelList& kernels);
void list_quantize_kernels(KernelList& kernels);
void list_gemv_kernels(KernelList& kernels);
void list_gemm_kernels(KernelList& kernels);
void list_slice_kernels(KernelList& kernels);
void list_tiled_kernels(KernelList& kernels);
void list_chain_kernels(KernelList& kernels);

}  // namespace myelin::cu
