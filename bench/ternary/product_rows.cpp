#include <cstdlib>

#include <myelin/ternary.hpp>

#include "bench/gpu.hpp"
#include "bench/ternary/peers.hpp"
#include "runtime/access.hpp"

namespace myelin::bench {
namespace {

struct Variant {
  bool int8 = false;
  bool one_scale = false;
  TernaryMode mode = TernaryMode::Limbs;
  int kernel = detail::kAutomaticVariant;
};

Timing time_myelin(const Size& size, const Variant& variant) {
  const Context& context = gpu_context();
  const Problem problem =
      variant.one_scale ? Problem::of(size).with_one_scale(0.3F) : Problem::of(size);
  Stream stream = context.create_stream();
  const auto words = context.upload(problem.weights.words);
  const auto scales = context.upload(problem.weights.scales);
  std::vector<TernaryWeights> weights{{stream, problem.weights.shape, words, scales}};
  const std::size_t bytes = weights[0].device_bytes();
  while (weights.size() < copies_past_cache(bytes))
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

void add_product_rows(const Size& size) {
  const auto add = [&](const std::string& name, Variant variant) {
    add_row(size.prefix() + name, [=] { return time_myelin(size, variant); });
  };
  add("myelin", {});
  add("myelin_int8", {.int8 = true});
  add("myelin_int8_one_scale", {.int8 = true, .one_scale = true});
  if (size.batch == 1) add("myelin_chain", {.mode = TernaryMode::Chain});
  // For tuning: a row for each of the first N forced variants of the kernel.
  const char* variants = std::getenv("MYELIN_BENCH_VARIANTS");
  for (int kernel = 1; variants != nullptr && kernel <= std::stoi(variants); ++kernel) {
    add("myelin_variant_" + std::to_string(kernel), {.kernel = kernel});
  }
  add_row(size.prefix() + "cublas_bf16", [=] { return time_cublas_bf16(size); });
  add_row(size.prefix() + "cublas_fp32", [=] { return time_cublas_fp32(size); });
  add_row(size.prefix() + "cublaslt_int8", [=] { return time_cublaslt_int8(size); });
}

}  // namespace

void add_ternary_product_rows() {
  for (const std::size_t batch : {1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048})
    add_product_rows({14336, 4096, batch});
  for (const std::size_t batch : {1, 16, 128, 2048}) add_product_rows({4096, 4096, batch});
  for (const Size size : {Size{6912, 2560}, Size{4096, 14336}, Size{2560, 6912}, Size{28672, 8192}})
    add_product_rows(size);
}

}  // namespace myelin::bench
