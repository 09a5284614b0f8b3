// A step of decoding in a CUDA graph, which learns each step's lengths from device memory.
#include <cuda_runtime_api.h>

#include <myelin/transformer.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;

TEST_CASE("one graph decodes token after token") {
  constexpr std::size_t kSize = 8;
  constexpr AttentionShape kShape{{2, 130, 1, kSize}, 1, 1};
  constexpr MatmulShape kProduct{2, kSize, kSize, MatmulLayout::NByK};
  const Floats weights = oracle::Random(1).uniforms(kSize * kSize);
  KeysAndValues<Halves> cache{oracle::to_halves(oracle::Random(2).uniforms(260 * kSize)),
                              oracle::to_halves(oracle::Random(3).uniforms(260 * kSize))};
  Floats state = oracle::Random(4).uniforms(2 * kSize);
  const auto matrix = context().upload(weights);
  auto k = context().upload(cache.k);
  auto v = context().upload(cache.v);
  auto x = context().upload(state);
  auto q = context().allocate<float>(x.size());
  auto lengths = context().allocate<std::uint32_t>(2);
  Stream stream = context().create_stream();
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  stream.reserve_workspace(transformer_workspace_bytes(kShape));

  // In this mode any allocation or wait, by anybody, spoils the capture.
  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  rms_norm(stream, x, matrix, {2, kSize}, 0, x);
  matmul(stream, x, matrix, kProduct, q);
  kv_cache_write(stream, q, x, lengths, kShape.cache, 1, k, v);
  attention(stream, q, k, v, lengths, kShape, x);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  REQUIRE(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);

  for (const std::uint32_t step : {1, 2, 3}) {
    const std::vector<std::uint32_t> ends{step, 127 + step};
    stream.upload(ends, lengths.view());
    REQUIRE(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.synchronize();
    const Floats normed = oracle::rms_norm(state, weights, {2, kSize}, 0);
    const Floats query = oracle::matmul(normed, weights, kProduct);
    oracle::kv_cache_write(query, normed, ends, kShape.cache, 1, cache.k, cache.v);
    state = oracle::attention(query, cache.k, cache.v, ends, kShape);
    CHECK(test::difference(state, context().download(x)).empty());
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

}  // namespace
}  // namespace myelin
