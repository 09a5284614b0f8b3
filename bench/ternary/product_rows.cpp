#include <cublas_v2.h>

#include <bit>
#include <cstdlib>
#include <memory>

#include <myelin/oracle.hpp>
#include <myelin/ternary.hpp>

#include "bench/gpu.hpp"
#include "bench/ternary/problem.hpp"
#include "runtime/access.hpp"

namespace myelin::bench {
namespace {

/// Rotating all the way past the cache would make a graph of large products last seconds. They
/// read each weight so often that where it first comes from does not matter.
std::size_t copies_for(const Size& size, std::size_t bytes) {
  const std::size_t copies = copies_past_cache(bytes);
  return size.batch > 128 ? std::min<std::size_t>(copies, 24) : copies;
}

struct Variant {
  bool int8 = false;
  TernaryMode mode = TernaryMode::Limbs;
  int kernel = detail::kAutomaticVariant;
};

Timing time_myelin(const Size& size, const Variant& variant) {
  const Context& context = gpu_context();
  const Problem& problem = Problem::of(size);
  Stream stream = context.create_stream();
  const auto words = context.upload(problem.weights.words);
  const auto scales = context.upload(problem.weights.scales);
  std::vector<TernaryWeights> weights{{stream, problem.weights.shape, words, scales}};
  const std::size_t bytes = weights[0].device_bytes();
  while (weights.size() < copies_for(size, bytes))
    weights.emplace_back(stream, problem.weights.shape, words, scales);

  const auto x = context.upload(problem.x);
  const auto x_int8 = context.upload(problem.x_int8);
  auto y = context.allocate<float>(size.rows * size.batch);
  detail::Access::state(stream).variant = variant.kernel;
  const Timing timing = time_in_graph(stream, bytes, weights.size(), [&](std::size_t copy) {
    if (variant.int8) {
      ternary_gemm(stream, weights[copy], x_int8, {}, size.batch, y, variant.mode);
    } else {
      ternary_gemm(stream, weights[copy], x, size.batch, y, variant.mode);
    }
  });
  problem.require_bits(context.download(y), variant.int8, variant.mode);
  return timing;
}

using Bf16 = std::uint16_t;

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result(values.size());
  std::ranges::transform(values, result.begin(), [](From value) {
    if constexpr (std::is_same_v<To, From>) {
      return value;
    } else if constexpr (std::is_same_v<To, Bf16>) {
      return static_cast<Bf16>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16);
    } else {
      return std::bit_cast<float>(std::uint32_t{value} << 16);
    }
  });
  return result;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// Weights, activations and results in T, summed in fp32. TF32 is off, as it is by default.
template <class T>
Timing time_cublas(const Size& size) {
  constexpr bool kBf16 = std::is_same_v<T, Bf16>;
  constexpr cudaDataType kType = kBf16 ? CUDA_R_16BF : CUDA_R_32F;
  const Context& context = gpu_context();
  const Problem& problem = Problem::of(size);
  const std::size_t bytes = size.rows * size.columns * sizeof(T);
  const auto weights = device_copies(converted<T>(problem.dense()), copies_for(size, bytes));
  const auto x = context.upload(converted<T>(problem.x));
  auto y = context.allocate<T>(size.rows * size.batch);
  // The size that cuBLAS recommends on Hopper.
  auto workspace = context.allocate<std::byte>(std::size_t{32} << 20);

  Stream stream = context.create_stream();
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
  check(cublasSetStream(handle, static_cast<cudaStream_t>(stream.native_handle())));
  check(cublasSetWorkspace(handle, workspace.data(), workspace.size()));

  const auto m = static_cast<int>(size.rows);
  const auto k = static_cast<int>(size.columns);
  const auto n = static_cast<int>(size.batch);
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major. A vector can be either operand, so both are timed and the faster
  // counts.
  const auto as_left = [&](std::size_t copy) {
    check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, x.data(), kType, n,
                       weights[copy].data(), kType, k, &zero, y.data(), kType, n,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };
  const auto as_right = [&](std::size_t copy) {
    check(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, 1, k, &one, weights[copy].data(), kType,
                       k, x.data(), kType, k, &zero, y.data(), kType, m, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
  };
  const auto timed = [&](const auto& call) {
    const Timing timing = time_in_graph(stream, bytes, weights.size(), call);
    problem.require_close(converted<float>(context.download(y)), kBf16 ? 1e-2 : 1e-5);
    return timing;
  };
  const Timing left = timed(as_left);
  return n > 1 ? left : std::ranges::min(left, timed(as_right), {}, &Timing::median_seconds);
}

void add_product_rows(const Size& size) {
  const auto add = [&](const std::string& name, Variant variant) {
    add_row(size.prefix() + name, [=] { return time_myelin(size, variant); });
  };
  add("myelin", {});
  add("myelin_int8", {.int8 = true});
  if (size.batch == 1) add("myelin_chain", {.mode = TernaryMode::Chain});
  // For tuning: a row for each of the first N forced variants of the kernel.
  const char* variants = std::getenv("MYELIN_BENCH_VARIANTS");
  for (int kernel = 1; variants != nullptr && kernel <= std::stoi(variants); ++kernel) {
    add("myelin_variant_" + std::to_string(kernel), {.kernel = kernel});
  }
  add_row(size.prefix() + "cublas_bf16", [=] { return time_cublas<Bf16>(size); });
  add_row(size.prefix() + "cublas_fp32", [=] { return time_cublas<float>(size); });
}

}  // namespace

void add_ternary_product_rows() {
  for (const Size size : {Size{14336, 4096}, Size{4096, 4096}, Size{6912, 2560}, Size{4096, 14336},
                          Size{2560, 6912}, Size{28672, 8192}, Size{14336, 4096, 4},
                          Size{14336, 4096, 16}, Size{4096, 4096, 128}, Size{4096, 4096, 2048}}) {
    add_product_rows(size);
  }
}

}  // namespace myelin::bench
