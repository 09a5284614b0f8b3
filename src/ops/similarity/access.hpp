// What the similarity family's calls share.
#pragma once

#include <myelin/similarity.hpp>

#include "ops/call.hpp"

namespace myelin {

struct CosineIndexAccess {
  /// Its memory is null if the index has no filter, but its owner is always set.
  static const detail::Allocation& filter(const CosineIndex& index) { return index.filter_; }

  /// An index that keeps these keys alive. Ready on return.
  static CosineIndex owning(Stream& stream, Buffer<float> keys, std::size_t count, std::size_t dim);
};

namespace detail {

/// The floats in `count` vectors. Refuses a `dim` of 0.
inline std::size_t vector_floats(const char* op, const char* name, std::size_t count,
                                 std::size_t dim) {
  if (dim == 0) refuse(op, ": dim must be at least 1");
  return element_count(op, name, count, dim);
}

inline void require_indexable(const char* op, std::size_t keys) {
  if (keys > kMostCosineKeys) refuse(op, ": there are ", keys, " keys, but the limit is 2^31 - 1");
}

}  // namespace detail
}  // namespace myelin
