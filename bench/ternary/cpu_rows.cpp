// Both sides use every core that the process may use; taskset narrows both.
#include <cblas.h>

#include <myelin/ternary.hpp>

#include "bench/rows.hpp"
#include "bench/ternary/problem.hpp"

namespace myelin::bench {
namespace {

Timing time_myelin(const Size& size) {
  const Problem& problem = Problem::of(size);
  const Context context(Backend::Cpu);
  std::vector<TernaryWeights> weights{{context, problem.weights}};
  const std::size_t bytes = weights[0].device_bytes();
  while (weights.size() < copies_past_cache(bytes)) weights.emplace_back(context, problem.weights);

  Stream stream = context.create_stream();
  const auto x = context.upload(problem.x);
  auto y = context.allocate<float>(size.rows);
  const Timing timing = time_on_host(
      bytes, weights.size(), [&](std::size_t copy) { ternary_gemv(stream, weights[copy], x, y); });
  problem.require_bits(context.download(y), false, TernaryMode::Limbs);
  return timing;
}

Timing time_openblas(const Size& size) {
  const Problem& problem = Problem::of(size);
  const std::size_t bytes = size.rows * size.columns * sizeof(float);
  const std::vector weights(copies_past_cache(bytes), problem.dense());
  std::vector<float> y(size.rows);
  const auto rows = static_cast<int>(size.rows);
  const auto columns = static_cast<int>(size.columns);
  const Timing timing = time_on_host(bytes, weights.size(), [&](std::size_t copy) {
    cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, columns, 1, weights[copy].data(), columns,
                problem.x.data(), 1, 0, y.data(), 1);
  });
  problem.require_close(y, 1e-5);
  return timing;
}

}  // namespace

void add_rows() {
  benchmark::AddCustomContext("openblas", openblas_get_config());
  benchmark::AddCustomContext("openblas_threads", std::to_string(openblas_get_num_threads()));
  benchmark::AddCustomContext("myelin_threads",
                              std::to_string(Context(Backend::Cpu).capabilities().processors));
  for (const Size size : {Size{14336, 4096}, Size{4096, 4096}, Size{6912, 2560}}) {
    add_row(size.prefix() + "myelin", [size] { return time_myelin(size); });
    add_row(size.prefix() + "openblas_sgemv", [size] { return time_openblas(size); });
  }
}

}  // namespace myelin::bench
