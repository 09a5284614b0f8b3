// Searches in a CUDA graph, which has no way to read a count back.
#include <cuda_runtime_api.h>

#include <myelin/similarity.hpp>

#include "props/similarity/neighbours.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using Floats = std::vector<float>;

TEST_CASE("one graph serves queries that flood the filter and queries that do not") {
  constexpr CosineShape kShape{3, 1500, 20};
  constexpr std::int64_t kSlots = 4;
  const Floats keys = oracle::Random(1).uniforms(kShape.keys * kShape.dim);
  const CosineIndex index(context(), keys, kShape.keys, kShape.dim);
  auto queries = context().allocate<float>(kShape.queries * kShape.dim);
  auto indices = context().allocate<std::int32_t>(kShape.queries * kSlots);
  auto scores = context().allocate<float>(kShape.queries * kSlots);
  Stream stream = context().create_stream();
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  stream.reserve_workspace(cosine_workspace_bytes(kShape, kSlots));

  // In this mode any allocation or wait, by anybody, spoils the capture.
  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THAT(test::error_of([&] { return CosineIndex(stream, index.keys(), 1, 1); }).what(),
             test::mentions("before the graph capture"));
  if (GENERATE(true, false)) {
    cosine_top_k(stream, index, queries, kShape.queries, kSlots, indices, scores);
  } else {
    cosine_top_k(stream, queries, index.keys(), kShape, kSlots, indices, scores);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  REQUIRE(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);

  // The filter has no bound for a query as long as the second.
  for (const float scale : {1.0F, 1e12F, -1.0F}) {
    Floats values = oracle::Random(2).uniforms(queries.size());
    for (float& x : values) x *= scale;
    stream.upload(values, queries.view());
    REQUIRE(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.synchronize();
    CHECK(test::difference(oracle::cosine_top_k(values, keys, kShape, kSlots),
                           {context().download(indices), context().download(scores)})
              .empty());
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

}  // namespace
}  // namespace myelin
