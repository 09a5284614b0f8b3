// Cosine scores and exact top-k. <myelin/oracle/similarity.hpp> says which bits come out.
//
// With a Context an op takes host spans and returns when it is done. With a Stream it takes device
// views and queues the work. Matrices are row-major. A buffer may be longer than needed, and its
// tail is left alone. A short buffer, an output that overlaps another argument, or a `dim` of 0
// throws an Error of kind InvalidInput before any work begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/similarity_types.hpp>

namespace myelin {

/// scores[queries x keys] = q.k / (|q| |k| + 1e-8), summed in an order that depends on `dim` alone.
std::vector<float> cosine_batched(const Context& context, std::span<const float> queries,
                                  std::span<const float> keys, const CosineShape& shape);
void cosine_batched(Stream& stream, View<const float> queries, View<const float> keys,
                    const CosineShape& shape, View<float> scores);

/// The first k of a stable sort of each query's scores, falling. -0 equals +0, and NaN and -inf are
/// never chosen. `indices` and `scores` are queries x k. Unless it is empty, `all_scores` gets what
/// cosine_batched gives. With k <= 0 nothing is written.
Neighbours cosine_top_k(const Context& context, std::span<const float> queries,
                        std::span<const float> keys, const CosineShape& shape, std::int64_t k);
void cosine_top_k(Stream& stream, View<const float> queries, View<const float> keys,
                  const CosineShape& shape, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores = {});

/// Keys on a device, prepared for many searches. On a GPU it keeps an int8 copy, which rules most
/// keys out before they are scored. It never changes, so any streams and threads of its context may
/// share it. Copies share the memory.
class CosineIndex {
 public:
  /// Keeps a copy of the keys. Ready on return.
  CosineIndex(const Context& context, std::span<const float> keys, std::size_t count,
              std::size_t dim);
  /// Borrows the keys, which must stay as they are while it is used. Allocates, then queues the
  /// work on the stream.
  CosineIndex(Stream& stream, View<const float> keys, std::size_t count, std::size_t dim);
  // Moving copies, so that the sizes always describe the memory.
  CosineIndex(const CosineIndex&) = default;
  CosineIndex& operator=(const CosineIndex&) = default;
  ~CosineIndex() = default;

  /// Writes the file whole or not at all. Synchronize the stream that made the index first.
  void save(const Context& context, const std::filesystem::path& file) const;
  /// Any backend opens what any other saved. Ready on return.
  static CosineIndex load(const Context& context, const std::filesystem::path& file);

  std::size_t count() const { return count_; }
  std::size_t dim() const { return dim_; }
  View<const float> keys() const { return keys_; }
  /// What it holds beside the keys.
  std::size_t device_bytes() const { return filter_bytes_; }

 private:
  friend struct CosineIndexAccess;

  View<const float> keys_;
  std::size_t count_;
  std::size_t dim_;
  std::size_t filter_bytes_ = 0;
  detail::Allocation filter_;
  std::shared_ptr<const Buffer<float>> own_keys_;
};

/// The same bits as without an index.
Neighbours cosine_top_k(const Context& context, const CosineIndex& index,
                        std::span<const float> queries, std::size_t query_count, std::int64_t k);
void cosine_top_k(Stream& stream, const CosineIndex& index, View<const float> queries,
                  std::size_t query_count, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores = {});

/// What the index's filter sees: bounds[queries x keys], none of them negative or below its score.
/// A search scores about those keys whose bound reaches the k-th score, so this tells how well the
/// filter suits some data. The bits may change between releases. `dim` is at most 16,384.
std::vector<float> cosine_bounds(const Context& context, const CosineIndex& index,
                                 std::span<const float> queries, std::size_t query_count);
void cosine_bounds(Stream& stream, const CosineIndex& index, View<const float> queries,
                   std::size_t query_count, View<float> bounds);

/// Enough workspace for any call of this family with up to this shape and k, on any backend. It
/// stops growing at 256 queries, 2^20 keys and k = 2048.
std::size_t cosine_workspace_bytes(const CosineShape& shape, std::int64_t k);

}  // namespace myelin
