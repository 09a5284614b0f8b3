// A host program with a CUDA runtime, streams and pointers of its own.
#include <cuda_runtime_api.h>

#include <myelin/myelin.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"
#include "support/ternary.hpp"

namespace myelin {
namespace {

using test::context;

TEST_CASE("a product on the caller's stream and pointers replays from a graph") {
  const std::size_t batch = GENERATE(1, 40);
  const TernaryMatrix matrix = test::random_matrix({70, 300}, 1);
  const TernaryWeights weights(context(), matrix);
  cudaStream_t handle = nullptr;
  void* memory = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaMalloc(&memory, (1 + 370 * batch) * sizeof(float)) == cudaSuccess);
  const View<float> x(static_cast<float*>(memory) + 1, 300 * batch);
  const View<float> y(x.data() + x.size(), 70 * batch);

  Stream stream = context().wrap_stream(handle);
  stream.reserve_workspace(ternary_workspace_bytes(matrix.shape, batch));
  // In this mode any allocation or wait, by anybody, spoils the capture.
  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  ternary_gemm(stream, weights, x, batch, y);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  REQUIRE(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);

  for (const std::uint64_t seed : {2, 3}) {
    const std::vector<float> values = oracle::Random(seed).uniforms(x.size());
    stream.upload(values, x);
    REQUIRE(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.synchronize();
    CHECK(test::difference(oracle::ternary_gemm(matrix, values, batch), context().download(y))
              .empty());
    // The graph must survive the stream's outgrowing the workspace that it was captured with.
    stream.reserve_workspace(seed << 20);
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaFree(memory);
  CHECK(cudaStreamDestroy(handle) == cudaSuccess);
}

TEST_CASE("a call that would allocate during a capture is refused, and the capture survives") {
  const TernaryWeights weights(context(), test::random_matrix({4, 128}, 1));
  const auto x = context().allocate<float>(128 * 40);
  const auto words = context().allocate<std::uint32_t>(4 * 8);
  auto y = context().allocate<float>(4 * 40);
  Stream stream = context().create_stream();
  auto* const handle = static_cast<cudaStream_t>(stream.native_handle());
  REQUIRE(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THAT(test::error_of([&] { ternary_gemm(stream, weights, x, 40, y); }).what(),
             test::mentions("reserve_workspace"));
  CHECK_THAT(test::error_of([&] { return TernaryWeights(stream, {4, 128}, words, x); }).what(),
             test::mentions("before the graph capture"));
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(handle, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}

TEST_CASE("a capture survives a free, and a call on the default stream that would allocate") {
  std::optional<TernaryWeights> weights(std::in_place, context(), test::random_matrix({4, 128}, 1));
  const auto x = context().allocate<float>(128 * 40);
  auto y = context().allocate<float>(4 * 40);
  Stream stream = context().wrap_stream(nullptr);
  cudaStream_t blocking = nullptr;
  REQUIRE(cudaStreamCreate(&blocking) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THAT(test::error_of([&] { ternary_gemm(stream, *weights, x, 40, y); }).what(),
             test::mentions("reserve_workspace"));
  weights.reset();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(blocking, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(blocking);
}

}  // namespace
}  // namespace myelin
