// Chooses the kernels of the ops that have several. All of an op's give the same bits.
#include "cu/transformer/launchers.hpp"

namespace myelin::cu {

void launch(const Launch& on, const ops::Matmul& op) {
  const bool thin = on.variant == detail::kAutomaticVariant && op.shape.m <= bits::kMostThinRows;
  thin ? launch_thin_matmul(on, op) : launch_tiled_matmul(on, op);
}

bool needs_workspace(const ops::Attention& op, int variant) {
  return variant != kPrefillVariant && op.shape.tokens <= bits::kMostDecodedTokens &&
         op.shape.cache.capacity != 0;
}

void launch(const Launch& on, const ops::Attention& op) {
  needs_workspace(op, on.variant) ? launch_decode(on, op) : launch_prefill(on, op);
}

KernelList transformer_kernels() {
  KernelList kernels;
  list_thin_matmul_kernels(kernels);
  list_tiled_matmul_kernels(kernels);
  list_decode_kernels(kernels);
  list_prefill_kernels(kernels);
  list_token_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
