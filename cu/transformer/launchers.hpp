// What the family's files offer each other.
#pragma once

#include "cu/transformer/launch.hpp"

namespace myelin::cu {

void launch_thin_matmul(const Launch& on, const ops::Matmul& op);
void launch_tiled_matmul(const Launch& on, const ops::Matmul& op);
void launch_decode(const Launch& on, const ops::Attention& op);
void launch_prefill(const Launch& on, const ops::Attention& op);

void list_thin_matmul_kernels(KernelList& kernels);
void list_tiled_matmul_kernels(KernelList& kernels);
void list_decode_kernels(KernelList& kernels);
void list_prefill_kernels(KernelList& kernels);
void list_token_kernels(KernelList& kernels);

}  // namespace myelin::cu
