// Turns activations into slices. A block takes one slice of 32 columns, and each warp one plane.
#include "cu/ternary/launchers.hpp"
#include "cu/ternary/slices.cuh"

namespace myelin::cu {
namespace {

constexpr unsigned kPlaneBytes = sizeof(uint4);

__device__ unsigned plane_of_thread() { return threadIdx.x / kWarpSize; }

__device__ void split(const float (&x)[kPlaneBytes], uint2* stored_scale,
                      std::uint32_t (&limbs)[kPlaneBytes]) {
  __shared__ std::uint32_t plane_largest[kLimbPlanes][kWarpSize];
  std::uint32_t largest = magnitude_bits(x[0]);
#pragma unroll
  for (unsigned i = 1; i < kPlaneBytes; ++i) largest = max(largest, magnitude_bits(x[i]));
  plane_largest[plane_of_thread()][lane_index()] = largest;
  __syncthreads();
#pragma unroll
  for (const auto& plane : plane_largest) largest = max(largest, plane[lane_index()]);

  const bits::BlockScale scale = bits::block_scale(largest);
  if (stored_scale != nullptr) *stored_scale = {scale.factor, static_cast<unsigned>(scale.excess)};
#pragma unroll
  for (unsigned i = 0; i < kPlaneBytes; ++i) limbs[i] = limbs_of(x[i], scale);
}

template <class T>
__global__ void __launch_bounds__(kLimbPlanes* kWarpSize)
    slices_kernel(ops::TernaryProduct<T> op, Slices slices, unsigned column_blocks) {
  const std::size_t slice = blockIdx.x / column_blocks;
  const std::size_t column = std::size_t{blockIdx.x % column_blocks} * kWarpSize + lane_index();
  const bool stores = column < op.batch;
  const unsigned plane = plane_of_thread();
  const std::size_t first = slice * kSliceLength;
  const unsigned length =
      stores ? min(op.layout.shape.columns - first, std::size_t{kSliceLength}) : 0;

  T x[kPlaneBytes];
  const unsigned start = plane / 4 * (kStepWords * kTritsPerWord) + plane % 4 * 4;
  const T* source = op.x + (first + start) * op.batch + column;
#pragma unroll
  for (unsigned i = 0; i < kPlaneBytes; ++i) {
    const unsigned k = i / 4 * kTritsPerWord + i % 4;
    x[i] = start + k < length ? __ldg(source + k * op.batch) : T{0};
  }
  std::uint32_t limbs[kPlaneBytes];
  if constexpr (ops::TernaryProduct<T>::kFloat) {
    split(x, stores && plane == 0 ? slices.scales + slice * op.batch + column : nullptr, limbs);
  } else {
#pragma unroll
    for (unsigned i = 0; i < kPlaneBytes; ++i) limbs[i] = static_cast<std::uint8_t>(x[i]);
  }
  if (!stores) return;
#pragma unroll
  for (unsigned limb = 0; limb < op.kLimbs; ++limb) {
    slices.limbs[((slice * op.kLimbs + limb) * kLimbPlanes + plane) * op.batch + column] = {
        gather_limb(limbs, limb), gather_limb(limbs + 4, limb), gather_limb(limbs + 8, limb),
        gather_limb(limbs + 12, limb)};
  }
}

}  // namespace

template <class T>
Slices write_slices(const Launch& on, const ops::TernaryProduct<T>& op) {
  const std::size_t limb_bytes =
      ops::ProductWorkspace::of<T>(op.layout.shape).limb_bytes_per_column * op.batch;
  const Slices slices{reinterpret_cast<uint4*>(on.workspace),
                      reinterpret_cast<uint2*>(on.workspace + limb_bytes),
                      static_cast<unsigned>(ceil_div(op.layout.shape.columns, kSliceLength)),
                      static_cast<unsigned>(ceil_div(op.layout.shape.group_size, kSliceLength))};
  const auto column_blocks = static_cast<unsigned>(ceil_div(op.batch, kWarpSize));
  slices_kernel<<<slices.count * column_blocks, kLimbPlanes * kWarpSize, 0, on.stream>>>(
      op, slices, column_blocks);
  return slices;
}

template Slices write_slices(const Launch&, const ops::TernaryProduct<float>&);
template Slices write_slices(const Launch&, const ops::TernaryProduct<std::int8_t>&);

void list_slice_kernels(KernelList& kernels) {
  kernels.push_back(kernel(kernel_name<float>("slices"), slices_kernel<float>));
  kernels.push_back(kernel(kernel_name<std::int8_t>("slices"), slices_kernel<std::int8_t>));
}

}  // namespace myelin::cu
