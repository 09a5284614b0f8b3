// Chooses the kernel for a product.
#include "cu/ternary/launchers.hpp"

namespace myelin::cu {
namespace {

// Variants 1 to gemv_shapes() force a shape of the GEMV kernel, the next one the kernel for any
// group size, and the rest a shape of the tiled kernel.
int any_group_variant() { return gemv_shapes() + 1; }

template <class T>
bool uses_gemv(const ops::TernaryProduct<T>& op, int variant) {
  if (!gemv_fits(op.layout, op.batch)) return false;
  if (variant != detail::kAutomaticVariant) return variant <= gemv_shapes();
  // The GEMV reads the weights again for each column. Up to about three tiles for each of an H100's
  // multiprocessors, that costs less than the tiled kernel's two launches and its serial loop.
  constexpr std::size_t kMostTiles = 400;
  return op.batch == 1 || op.layout.tiles * op.batch <= kMostTiles || !tiled_fits(op.layout);
}

}  // namespace

template <class T>
int variants(OpSet<ops::TernaryProduct<T>> /*op*/) {
  return any_group_variant() + tiled_shapes<T>();
}

template <class T>
bool needs_workspace(const ops::TernaryProduct<T>& op, int variant) {
  return op.mode == TernaryMode::Limbs && !uses_gemv(op, variant);
}

template <class T>
void launch(const Launch& on, const ops::TernaryProduct<T>& op) {
  const bool automatic = on.variant == detail::kAutomaticVariant;
  if (op.mode != TernaryMode::Limbs) {
    launch_chain(on, op);
  } else if (uses_gemv(op, on.variant)) {
    launch_gemv(on, op, automatic ? best_gemv_shape(on, op.layout) : on.variant - 1);
  } else if (tiled_fits(op.layout) && (automatic || on.variant > any_group_variant())) {
    launch_tiled(on, op,
                 automatic ? best_tiled_shape(on, op) : on.variant - any_group_variant() - 1);
  } else {
    launch_gemm(on, op);
  }
}

template int variants(OpSet<ops::TernaryProduct<float>>);
template int variants(OpSet<ops::TernaryProduct<std::int8_t>>);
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
  list_slice_kernels(kernels);
  list_tiled_kernels(kernels);
  list_chain_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
