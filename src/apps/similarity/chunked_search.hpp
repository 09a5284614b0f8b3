// Cosine top-k over files of any size, with the bits of one call of cosine_top_k.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include <myelin/context.hpp>
#include <myelin/similarity_types.hpp>

#include "formats/similarity/vectors.hpp"

namespace myelin::apps {

/// The neighbours of some queries in a row.
struct Batch {
  std::size_t first_query = 0;
  std::size_t queries = 0;
  /// For each query: k, or the number of keys if that is less.
  std::size_t slots = 0;
  Neighbours neighbours;
};

struct SearchOptions {
  std::size_t k = 1;
  /// The most keys on the device at once. Without it, they follow from the device's memory.
  std::optional<std::size_t> chunk_keys = {};
  /// The most queries in a batch. Each batch is a pass over the keys.
  std::optional<std::size_t> batch_queries = {};
  /// Gets the share of the work that is done, from 0 to 1.
  std::function<void(double)> on_progress = [](double) {};
  /// Gets the first row of finite values whose squared norm overflows, once for each file.
  std::function<void(const formats::VectorFile&, std::size_t)> on_overflow =
      [](const formats::VectorFile&, std::size_t) {};
  /// Which keys to search, if not all. The batches have the same shapes whichever they are.
  std::size_t first_key = 0;
  std::optional<std::size_t> key_count = {};
};

/// Takes in the same queries' neighbours among keys that all come after those of `best`.
void merge_later_keys(Neighbours& later, Batch& best);

/// Throws a FormatError if the dimensions differ, or if there are too many keys.
void check_searchable(formats::VectorFile& keys, formats::VectorFile& queries);

/// Hands over each batch in turn, but none before both files have been read without fault. Where
/// the device runs out of memory it goes on with less. Returns the keys in a chunk, at the end.
std::size_t search_in_chunks(const Context& context, formats::VectorFile& keys,
                             formats::VectorFile& queries, const SearchOptions& options,
                             const std::function<void(const Batch&)>& on_batch);

}  // namespace myelin::apps
