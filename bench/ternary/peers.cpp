// A peer gets its best case: of the layouts and algorithms that are timed, the fastest counts, and
// transposing the activations for it is free.
#include "bench/ternary/peers.hpp"

#include <cublasLt.h>
#include <cublas_v2.h>

#include <array>
#include <bit>
#include <memory>
#include <optional>

#include <myelin/oracle.hpp>

#include "bench/gpu.hpp"

namespace myelin::bench {
namespace {

using Bf16 = std::uint16_t;

/// The size that cuBLAS recommends on Hopper.
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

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

template <class T>
std::vector<T> transposed(const std::vector<T>& values, std::size_t rows) {
  const std::size_t columns = values.size() / rows;
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    result[i % columns * rows + i / columns] = values[i];
  return result;
}

/// The last matrix of each type is kept, since the rows of one follow one another.
template <class T>
const std::vector<Buffer<T>>& dense_copies(const Problem& problem) {
  static std::string kept;
  static auto& copies = *new std::vector<Buffer<T>>;
  const Size& size = problem.size;
  if (kept == size.matrix()) return copies;
  const std::size_t count = copies_past_cache(size.rows * size.columns * sizeof(T));
  if constexpr (std::is_same_v<T, std::int8_t>) {
    copies = device_copies(oracle::unpack_ternary(problem.weights.words, size.rows, size.columns),
                           count);
  } else {
    copies = device_copies(converted<T>(problem.dense()), count);
  }
  kept = size.matrix();
  return copies;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// The object that `create` makes, which `Destroy` ends.
template <auto Destroy, class Object, class... Parameters, class... Arguments>
auto owned(cublasStatus_t (*create)(Object**, Parameters...), Arguments... arguments) {
  Object* object = nullptr;
  check(create(&object, arguments...));
  return std::unique_ptr<Object, decltype(Destroy)>(object, Destroy);
}

template <class T>
Timing time_cublas(const Size& size) {
  constexpr bool kBf16 = std::is_same_v<T, Bf16>;
  constexpr cudaDataType kType = kBf16 ? CUDA_R_16BF : CUDA_R_32F;
  const Context& context = gpu_context();
  const Problem& problem = Problem::of(size);
  const auto& weights = dense_copies<T>(problem);
  const auto x = context.upload(converted<T>(problem.x));
  const auto x_by_column = context.upload(converted<T>(transposed(problem.x, size.columns)));
  auto y = context.allocate<T>(size.rows * size.batch);
  auto workspace = context.allocate<std::byte>(kWorkspaceBytes);

  Stream stream = context.create_stream();
  const auto handle = owned<cublasDestroy>(cublasCreate);
  check(cublasSetStream(handle.get(), static_cast<cudaStream_t>(stream.native_handle())));
  check(cublasSetWorkspace(handle.get(), workspace.data(), workspace.size()));

  const auto m = static_cast<int>(size.rows);
  const auto k = static_cast<int>(size.columns);
  const auto n = static_cast<int>(size.batch);
  const float one = 1;
  const float zero = 0;
  const auto by_row = [&](std::size_t copy) {
    check(cublasGemmEx(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, x.data(), kType, n,
                       weights[copy].data(), kType, k, &zero, y.data(), kType, n,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };
  const auto by_column = [&](std::size_t copy) {
    check(cublasGemmEx(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, weights[copy].data(),
                       kType, k, x_by_column.data(), kType, k, &zero, y.data(), kType, m,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };
  const auto timed = [&](const auto& call, bool is_transposed) {
    const Timing timing =
        time_in_graph(stream, weights[0].size() * sizeof(T), weights.size(), call);
    const std::vector<float> result = converted<float>(context.download(y));
    problem.require_close(is_transposed ? transposed(result, size.batch) : result,
                          kBf16 ? 1e-2 : 1e-5);
    return timing;
  };
  const Timing first = timed(by_row, false);
  return std::ranges::min(first, timed(by_column, true), {}, &Timing::median_seconds);
}

}  // namespace

Timing time_cublas_fp32(const Size& size) { return time_cublas<float>(size); }
Timing time_cublas_bf16(const Size& size) { return time_cublas<Bf16>(size); }

Timing time_cublaslt_int8(const Size& size) {
  const Context& context = gpu_context();
  const Problem& problem = Problem::of(size);
  const auto& weights = dense_copies<std::int8_t>(problem);
  const auto x = context.upload(transposed(problem.x_int8, size.columns));
  auto y = context.allocate<std::int32_t>(size.rows * size.batch);
  auto workspace = context.allocate<std::byte>(kWorkspaceBytes);

  const auto handle = owned<cublasLtDestroy>(cublasLtCreate);
  const auto product =
      owned<cublasLtMatmulDescDestroy>(cublasLtMatmulDescCreate, CUBLAS_COMPUTE_32I, CUDA_R_32I);
  const cublasOperation_t transpose = CUBLAS_OP_T;
  check(cublasLtMatmulDescSetAttribute(product.get(), CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                       sizeof transpose));
  const auto layout = [](cudaDataType type, std::size_t rows, std::size_t columns) {
    return owned<cublasLtMatrixLayoutDestroy>(cublasLtMatrixLayoutCreate, type, rows, columns,
                                              static_cast<std::int64_t>(rows));
  };
  const auto a = layout(CUDA_R_8I, size.columns, size.rows);
  const auto b = layout(CUDA_R_8I, size.columns, size.batch);
  const auto c = layout(CUDA_R_32I, size.rows, size.batch);
  const auto preference = owned<cublasLtMatmulPreferenceDestroy>(cublasLtMatmulPreferenceCreate);
  check(cublasLtMatmulPreferenceSetAttribute(preference.get(),
                                             CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &kWorkspaceBytes, sizeof kWorkspaceBytes));
  std::array<cublasLtMatmulHeuristicResult_t, 8> candidates{};
  int found = 0;
  check(cublasLtMatmulAlgoGetHeuristic(handle.get(), product.get(), a.get(), b.get(), c.get(),
                                       c.get(), preference.get(), candidates.size(),
                                       candidates.data(), &found));

  Stream stream = context.create_stream();
  const std::int32_t one = 1;
  const std::int32_t zero = 0;
  std::optional<Timing> best;
  for (const auto& candidate : std::span(candidates).first(found)) {
    const Timing timing =
        time_in_graph(stream, weights[0].size(), weights.size(), [&](std::size_t copy) {
          check(cublasLtMatmul(handle.get(), product.get(), &one, weights[copy].data(), a.get(),
                               x.data(), b.get(), &zero, y.data(), c.get(), y.data(), c.get(),
                               &candidate.algo, workspace.data(), workspace.size(),
                               static_cast<cudaStream_t>(stream.native_handle())));
        });
    if (best && best->median_seconds <= timing.median_seconds) continue;
    problem.require_sums(transposed(context.download(y), size.batch));
    best = timing;
  }
  if (!best) throw Skipped("cuBLASLt has no int8 algorithm for this shape");
  return *best;
}

}  // namespace myelin::bench
