#include <myelin/ternary.hpp>

#include "ops/ternary/shape.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin {

/// One allocation holds the words, then the scales.
struct TernaryWeightsAccess {
  static const detail::Allocation& memory(const TernaryWeights& weights) { return weights.memory_; }
};

namespace {

using detail::argument;
using detail::element_count;
using detail::HostCall;
using detail::StreamCall;

constexpr const char* kWeights = "TernaryWeights";

ops::FastLayout layout_of(const TernaryShape& shape) {
  return ops::FastLayout::of(detail::checked_shape(kWeights, shape));
}

std::uint32_t* words_of(const TernaryWeights& weights) {
  return static_cast<std::uint32_t*>(TernaryWeightsAccess::memory(weights).memory.get());
}

float* scales_of(const TernaryWeights& weights, const ops::FastLayout& layout) {
  return reinterpret_cast<float*>(words_of(weights) + layout.word_count());
}

TernaryWeights upload_weights(const Context& context, const TernaryMatrix& matrix) {
  HostCall call(kWeights, context);
  const TernaryShape shape = detail::checked_shape(kWeights, matrix.shape);
  const auto words =
      call.input("words", std::span(matrix.words), shape.rows * shape.words_per_row());
  const auto scales =
      call.input("scales", std::span(matrix.scales), shape.rows * shape.groups_per_row());
  TernaryWeights weights(call.stream(), matrix.shape, words, scales);
  call.stream().synchronize();
  return weights;
}

template <class T>
void product(const char* op, Stream& stream, const TernaryWeights& weights, View<const T> x,
             View<const float> x_scales, std::size_t batch, View<float> y, TernaryMode mode) {
  const StreamCall call(op, stream);
  const ops::FastLayout layout = layout_of(weights.shape());
  if (TernaryWeightsAccess::memory(weights).owner != call.device().get()) {
    detail::refuse(op, ": the weights are another context's");
  }
  if (mode < TernaryMode::Limbs || mode > TernaryMode::ChainSkipZeros) {
    detail::refuse(op, ": there is no mode ", static_cast<int>(mode));
  }
  const std::size_t outputs = element_count(op, "y", layout.shape.rows, batch);
  call.check({argument("x", x, element_count(op, "x", layout.shape.columns, batch)),
              argument("x_scales", x_scales, x_scales.empty() ? 0 : batch),
              argument("y", y, outputs)});
  if (outputs == 0) return;
  call.run(
      ops::TernaryProduct<T>{layout, words_of(weights), scales_of(weights, layout), x.data(),
                             x_scales.empty() ? nullptr : x_scales.data(), batch, mode, y.data()},
      ops::ProductWorkspace::of<T>(layout.shape).bytes_per_column() * batch);
}

template <class T>
std::vector<float> product(const char* op, const Context& context, const TernaryWeights& weights,
                           std::span<const T> x, std::span<const float> x_scales, std::size_t batch,
                           TernaryMode mode) {
  HostCall call(op, context);
  const std::size_t outputs = element_count(op, "y", weights.shape().rows, batch);
  const auto input = call.input("x", x, element_count(op, "x", weights.shape().columns, batch));
  const auto scales = call.input("x_scales", x_scales, x_scales.empty() ? 0 : batch);
  auto y = context.allocate<float>(outputs);
  product<T>(op, call.stream(), weights, input, scales, batch, y, mode);
  return call.result(y);
}

}  // namespace

TernaryWeights::TernaryWeights(const Context& context, const TernaryMatrix& matrix)
    : TernaryWeights(upload_weights(context, matrix)) {}

TernaryWeights::TernaryWeights(Stream& stream, const TernaryShape& shape,
                               View<const std::uint32_t> words, View<const float> scales)
    : shape_(shape) {
  const StreamCall call(kWeights, stream);
  const ops::FastLayout layout = layout_of(shape);
  call.check({argument("words", words, shape.rows * shape.words_per_row()),
              argument("scales", scales, shape.rows * layout.groups)});
  if (call.is_capturing()) {
    detail::refuse(kWeights, ": this allocates, so do it before the graph capture begins");
  }
  memory_ = detail::allocate_on(call.device(), device_bytes());
  if (layout.word_count() == 0) return;
  call.run(ops::TernaryPrepare{layout, words.data(), scales.data(), words_of(*this),
                               scales_of(*this, layout)});
}

std::size_t TernaryWeights::device_bytes() const {
  const ops::FastLayout layout = layout_of(shape_);
  return layout.word_count() * sizeof(std::uint32_t) + layout.scale_count() * sizeof(float);
}

std::size_t ternary_workspace_bytes(const TernaryShape& shape, std::size_t batch) {
  constexpr const char* kOp = "ternary_workspace_bytes";
  const TernaryShape checked = detail::checked_shape(kOp, shape);
  element_count(kOp, "x", shape.columns, batch);
  // Float activations need the most. The rest lets a lent workspace start anywhere.
  return ops::ProductWorkspace::of<float>(checked).bytes_per_column() * batch +
         detail::kDeviceAlignment - 1;
}

void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const float> x, View<float> y,
                  TernaryMode mode) {
  product("ternary_gemv", stream, weights, x, {}, 1, y, mode);
}
void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const float> x,
                  std::size_t batch, View<float> y, TernaryMode mode) {
  product("ternary_gemm", stream, weights, x, {}, batch, y, mode);
}
void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, View<float> y, TernaryMode mode) {
  product("ternary_gemv", stream, weights, x, x_scales, 1, y, mode);
}
void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, std::size_t batch, View<float> y, TernaryMode mode) {
  product("ternary_gemm", stream, weights, x, x_scales, batch, y, mode);
}

std::vector<float> ternary_gemv(const Context& context, const TernaryWeights& weights,
                                std::span<const float> x, TernaryMode mode) {
  return product("ternary_gemv", context, weights, x, {}, 1, mode);
}
std::vector<float> ternary_gemm(const Context& context, const TernaryWeights& weights,
                                std::span<const float> x, std::size_t batch, TernaryMode mode) {
  return product("ternary_gemm", context, weights, x, {}, batch, mode);
}
std::vector<float> ternary_gemv(const Context& context, const TernaryWeights& weights,
                                std::span<const std::int8_t> x, std::span<const float> x_scales,
                                TernaryMode mode) {
  return product("ternary_gemv", context, weights, x, x_scales, 1, mode);
}
std::vector<float> ternary_gemm(const Context& context, const TernaryWeights& weights,
                                std::span<const std::int8_t> x, std::span<const float> x_scales,
                                std::size_t batch, TernaryMode mode) {
  return product("ternary_gemm", context, weights, x, x_scales, batch, mode);
}

}  // namespace myelin
