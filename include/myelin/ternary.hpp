// Packing, quantising and ternary products. <myelin/oracle/ternary.hpp> says which bits come out.
//
// Each op has two forms. With a Context it takes host spans and returns when it is done. With a
// Stream it takes device views and queues the work. Matrices are row-major. A buffer may be longer
// than needed, and its tail is left alone. A short buffer, or an output that overlaps another
// argument, throws an Error of kind InvalidInput before any work begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/ternary_types.hpp>

namespace myelin {

/// Element i becomes bit i % 32 of word i / 32: 1 unless the element is 0. Spare bits are 0.
std::vector<std::uint32_t> pack_binary(const Context& context,
                                       std::span<const std::uint8_t> values);
void pack_binary(Stream& stream, View<const std::uint8_t> values, View<std::uint32_t> words);

std::vector<std::uint8_t> unpack_binary(const Context& context,
                                        std::span<const std::uint32_t> words, std::size_t count);
void unpack_binary(Stream& stream, View<const std::uint32_t> words, std::size_t count,
                   View<std::uint8_t> values);

/// Packs the sign of each value as in TernaryMatrix::words. A flat array is one row.
std::vector<std::uint32_t> pack_ternary(const Context& context, std::span<const std::int8_t> values,
                                        std::size_t rows, std::size_t columns);
void pack_ternary(Stream& stream, View<const std::int8_t> values, std::size_t rows,
                  std::size_t columns, View<std::uint32_t> words);

std::vector<std::int8_t> unpack_ternary(const Context& context,
                                        std::span<const std::uint32_t> words, std::size_t rows,
                                        std::size_t columns);
void unpack_ternary(Stream& stream, View<const std::uint32_t> words, std::size_t rows,
                    std::size_t columns, View<std::int8_t> values);

/// A group's scale is its largest finite magnitude, or 1. A trit is the sign of a weight of at
/// least half the scale, and else 0.
TernaryMatrix ternary_quantize(const Context& context, std::span<const float> weights,
                               const TernaryShape& shape);
void ternary_quantize(Stream& stream, View<const float> weights, const TernaryShape& shape,
                      View<std::uint32_t> words, View<float> scales);

/// Weights on a device, laid out for speed: two bits each and a float a group. They never change,
/// so any streams and threads of their context may share them. Copies share the memory.
class TernaryWeights {
 public:
  /// Ready on return.
  TernaryWeights(const Context& context, const TernaryMatrix& matrix);
  /// From packed words and scales on the device. Allocates, then queues the work on the stream.
  TernaryWeights(Stream& stream, const TernaryShape& shape, View<const std::uint32_t> words,
                 View<const float> scales);
  // Moving copies, so that the shape always describes the memory.
  TernaryWeights(const TernaryWeights&) = default;
  TernaryWeights& operator=(const TernaryWeights&) = default;
  ~TernaryWeights() = default;

  const TernaryShape& shape() const { return shape_; }
  /// Includes the padding of rows to a multiple of 32 and of columns to a multiple of 128.
  std::size_t device_bytes() const;

 private:
  friend struct TernaryWeightsAccess;

  TernaryShape shape_;
  detail::Allocation memory_;
};

/// y[M] = W x[K]. In the Limbs mode an infinite or NaN activation makes all of y NaN.
std::vector<float> ternary_gemv(const Context& context, const TernaryWeights& weights,
                                std::span<const float> x, TernaryMode mode = TernaryMode::Limbs);
void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const float> x, View<float> y,
                  TernaryMode mode = TernaryMode::Limbs);

/// y[M x batch] = W x[K x batch]. Each column has the bits of its own GEMV.
std::vector<float> ternary_gemm(const Context& context, const TernaryWeights& weights,
                                std::span<const float> x, std::size_t batch,
                                TernaryMode mode = TernaryMode::Limbs);
void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const float> x,
                  std::size_t batch, View<float> y, TernaryMode mode = TernaryMode::Limbs);

/// The same for int8 activations. `x_scales` is empty, or holds one factor for each column of x.
std::vector<float> ternary_gemv(const Context& context, const TernaryWeights& weights,
                                std::span<const std::int8_t> x,
                                std::span<const float> x_scales = {},
                                TernaryMode mode = TernaryMode::Limbs);
void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, View<float> y, TernaryMode mode = TernaryMode::Limbs);
std::vector<float> ternary_gemm(const Context& context, const TernaryWeights& weights,
                                std::span<const std::int8_t> x, std::span<const float> x_scales,
                                std::size_t batch, TernaryMode mode = TernaryMode::Limbs);
void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, std::size_t batch, View<float> y,
                  TernaryMode mode = TernaryMode::Limbs);

/// Enough workspace for any product of this shape with up to `batch` columns, on any backend.
std::size_t ternary_workspace_bytes(const TernaryShape& shape, std::size_t batch);

}  // namespace myelin
