// Chooses the kernel for a product.
#include "cu/ternary/launchers.hpp"

namespace myelin::cu {
namespace {

/// Variants 1 to gemv_shapes() force a shape of the GEMV kernel, and the next one the GEMM kernel.
template <class T>
bool uses_gemv(const ops::TernaryProduct<T>& op, int variant) {
  if (!gemv_fits(op.layout, op.batch)) return false;
  return variant == detail::kAutomaticVariant ? op.batch <= bits::kGemvMostColumns
                                              : variant <= gemv_shapes();
}

}  // namespace

int ternary_product_variants() { return gemv_shapes() + 1; }

template <class T>
bool needs_workspace(const ops::TernaryProduct<T>& op, int variant) {
  return op.mode == TernaryMode::Limbs && !uses_gemv(op, variant);
}

template <class T>
void launch(const Launch& on, const ops::TernaryProduct<T>& op) {
  if (op.mode != TernaryMode::Limbs) {
    launch_chain(on, op);
  } else if (!uses_gemv(op, on.variant)) {
    launch_gemm(on, op);
  } else if (on.variant == detail::kAutomaticVariant) {
    launch_gemv(on, op, best_gemv_shape(on, op.layout));
  } else {
    launch_gemv(on, op, on.variant - 1);
  }
}

template bool needs_workspace(const ops::TernaryProduct<float>&, int);
template bool needs_workspace(const ops::TernaryProduct<std::int8_t>&, int);
template void launch(const Launch&, const ops::TernaryProduct<float>&);
template void launch(const Launch&, const ops::TernaryProduct<std::int8_t>&);

KernelList ternary_kernels() {
  KernelList kernels;
  list_packing_kernels(kernels);
  list_quantize_kernels(kernels);
  list_gemv_kernels(kernels);
  list_gemm_kernels(kernels);
  list_chain_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
