#include "apps/similarity/chunked_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <myelin/similarity.hpp>
#include <myelin/sizes.hpp>

#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::apps {
namespace {

using formats::VectorFile;

/// A batch has no more slots than this, and no more floats of queries, unless it is one query.
constexpr std::size_t kBatchElements = std::size_t{1} << 24;
/// Few enough for the progress to move.
constexpr std::size_t kCallQueries = 1024;
/// Where the device's memory is the host's own.
constexpr std::size_t kHostChunkBytes = std::size_t{256} << 20;
/// Building an index costs about three passes over its keys.
constexpr std::size_t kQueriesWorthAnIndex = 16;

constexpr float kNoScore = -std::numeric_limits<float>::infinity();

std::size_t usual_chunk_keys(const Context& context, std::size_t dim) {
  // The other half is for the index, the workspace and other programs.
  std::size_t bytes = context.capabilities().memory_bytes / 2;
  if (const auto& adapter = context.capabilities().adapter)
    bytes = adapter->limits.buffer_bytes / 2;
  if (context.backend() != Backend::Cuda) bytes = std::min(bytes, kHostChunkBytes);
  return bytes / (dim * sizeof(float));
}

std::size_t from_one_to(std::size_t most, std::size_t wanted) {
  return std::max<std::size_t>(std::min(wanted, most), 1);
}

void check_values(VectorFile& file, std::size_t rows) {
  formats::read_in_pieces(file, 0, rows, [](std::span<const float>) {});
}

/// The first row of finite values whose squared norm no float holds.
std::optional<std::size_t> find_overflow(std::span<const float> rows, std::size_t dim) {
  constexpr float kMost = std::numeric_limits<float>::max();
  // A quick pass clears ordinary data.
  const float safe = std::sqrt(kMost / static_cast<float>(2 * dim));
  if (std::ranges::count_if(rows, [&](float x) { return std::abs(x) > safe; }) == 0) return {};
  for (std::size_t row = 0; row < rows.size() / dim; ++row) {
    const auto values = rows.subspan(row * dim, dim);
    const double square = std::accumulate(values.begin(), values.end(), 0.0,
                                          [](double sum, double x) { return sum + x * x; });
    if (std::isfinite(square) && square > kMost) return row;
  }
  return {};
}

/// One query's slots, the best first.
struct Slots {
  std::span<std::int32_t> indices;
  std::span<float> scores;

  Slots(Neighbours& all, std::size_t query, std::size_t count)
      : indices(std::span(all.indices).subspan(query * count, count)),
        scores(std::span(all.scores).subspan(query * count, count)) {}
};

/// `found` are of later keys than `best`, so they lose ties. An empty slot loses to any key, as its
/// score is -inf.
void merge(const Slots& found, std::size_t first_key, const Slots& best) {
  std::size_t old = 0;
  std::size_t fresh = 0;
  while (old + fresh < best.scores.size()) {
    const bool fresh_wins = fresh < found.scores.size() && found.scores[fresh] > best.scores[old];
    ++(fresh_wins ? fresh : old);
  }
  // From the back, so that no slot is overwritten before it has moved.
  while (fresh > 0) {
    const std::size_t slot = old + fresh - 1;
    if (old > 0 && found.scores[fresh - 1] > best.scores[old - 1]) {
      --old;
      best.indices[slot] = best.indices[old];
      best.scores[slot] = best.scores[old];
    } else {
      --fresh;
      best.indices[slot] = static_cast<std::int32_t>(first_key) + found.indices[fresh];
      best.scores[slot] = found.scores[fresh];
    }
  }
}

/// All that a search holds on the device.
class DeviceChunk {
 public:
  DeviceChunk(const Context& context, const CosineShape& most, std::size_t slots)
      : keys_(context.allocate<float>(most.keys * most.dim)),
        queries_(context.allocate<float>(most.queries * most.dim)),
        indices_(context.allocate<std::int32_t>(most.queries * std::min(slots, most.keys))),
        scores_(context.allocate<float>(indices_.size())),
        stream_(context.create_stream()) {}

  bool holds(std::size_t first) const { return first_ == first; }

  /// `on_piece` gets each piece, and the number of keys before it.
  void load(VectorFile& file, std::size_t first, std::size_t count, bool with_index,
            const std::function<void(std::span<const float>, std::size_t)>& on_piece) {
    index_.reset();
    first_.reset();
    const std::size_t dim = file.dim();
    std::size_t loaded = 0;
    formats::read_in_pieces(file, first, count, [&](std::span<const float> piece) {
      stream_.upload(piece, keys_.view().subview(loaded * dim, piece.size()));
      stream_.synchronize();
      on_piece(piece, loaded);
      loaded += piece.size() / dim;
    });
    if (with_index) index_.emplace(stream_, keys_, count, dim);
    first_ = first;
  }

  Neighbours search(std::span<const float> queries, const CosineShape& shape, std::size_t slots) {
    const std::size_t size = shape.queries * slots;
    const auto k = static_cast<std::int64_t>(slots);
    Neighbours found{std::vector<std::int32_t>(size), std::vector<float>(size)};
    stream_.upload(queries, queries_.view());
    if (index_) {
      cosine_top_k(stream_, *index_, queries_, shape.queries, k, indices_, scores_);
    } else {
      cosine_top_k(stream_, queries_, keys_, shape, k, indices_, scores_);
    }
    stream_.download(indices_.view().subview(0, size), found.indices);
    stream_.download(scores_.view().subview(0, size), found.scores);
    stream_.synchronize();
    return found;
  }

 private:
  Buffer<float> keys_;
  Buffer<float> queries_;
  Buffer<std::int32_t> indices_;
  Buffer<float> scores_;
  std::optional<CosineIndex> index_;
  std::optional<std::size_t> first_;
  /// Last, so that its work ends before the memory is freed.
  Stream stream_;
};

class Search {
 public:
  Search(const Context& context, VectorFile& keys, VectorFile& queries,
         const SearchOptions& options)
      : context_(context),
        keys_(keys),
        queries_(queries),
        options_(options),
        key_count_(options.key_count.value_or(keys.rows())),
        slots_(std::min(options.k, keys.rows())),
        batch_queries_(from_one_to(
            queries.rows(),
            options.batch_queries.value_or(kBatchElements / std::max(slots_, keys.dim())))),
        most_{std::min(batch_queries_, kCallQueries),
              from_one_to(keys.rows(),
                          options.chunk_keys.value_or(usual_chunk_keys(context, keys.dim()))),
              keys.dim()} {}

  std::size_t run(const std::function<void(const Batch&)>& on_batch) {
    if (batch_queries_ < queries_.rows()) check_values(queries_, queries_.rows());
    for (std::size_t first = 0; first < queries_.rows(); first += batch_queries_) {
      Batch batch{first, std::min(batch_queries_, queries_.rows() - first), slots_};
      std::vector<float> values(batch.queries * most_.dim);
      queries_.read(first, values);
      watch(queries_, first, values, queries_overflow_);
      while (!try_batch(values, batch)) shrink();
      on_batch(batch);
    }
    return most_.keys;
  }

 private:
  void watch(const VectorFile& file, std::size_t first, std::span<const float> rows,
             bool& is_told) const {
    if (is_told) return;
    const auto row = find_overflow(rows, file.dim());
    is_told = row.has_value();
    if (row) options_.on_overflow(file, first + *row);
  }

  /// False if the device ran out of memory, and less may do.
  bool try_batch(std::span<const float> values, Batch& batch) {
    batch.neighbours.indices.assign(batch.queries * slots_, -1);
    batch.neighbours.scores.assign(batch.queries * slots_, kNoScore);
    try {
      const CosineShape room{most_.queries, from_one_to(key_count_, most_.keys), most_.dim};
      if (!chunk_) chunk_ = std::make_unique<DeviceChunk>(context_, room, slots_);
      for (std::size_t searched = 0; searched < key_count_; searched += most_.keys) {
        search_chunk(*chunk_, searched, values, batch);
      }
      return true;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::OutOfMemory || most_.keys + most_.queries == 2) throw;
      return false;
    }
  }

  /// Halves the keys or the queries of a call, whichever take more memory.
  void shrink() {
    chunk_.reset();
    const std::size_t slots = std::min(slots_, most_.keys);
    const std::size_t for_keys = most_.keys * most_.dim * sizeof(float);
    const std::size_t for_queries = most_.queries * (most_.dim + 2 * slots) * sizeof(float) +
                                    cosine_workspace_bytes(most_, static_cast<std::int64_t>(slots));
    const bool fewer_keys = most_.queries == 1 || (most_.keys > 1 && for_keys >= for_queries);
    std::size_t& larger = fewer_keys ? most_.keys : most_.queries;
    larger = ceil_div(larger, 2);
  }

  void search_chunk(DeviceChunk& chunk, std::size_t searched, std::span<const float> values,
                    Batch& batch) {
    const std::size_t first_key = options_.first_key + searched;
    const std::size_t keys = std::min(most_.keys, key_count_ - searched);
    // Loading a chunk counts as one half of its work, and searching it as the other.
    const auto report = [&](double halves) {
      const double of_batch = (searched + keys * halves / 2) / key_count_;
      options_.on_progress((batch.first_query + batch.queries * of_batch) / queries_.rows());
    };
    if (!chunk.holds(first_key)) {
      const std::size_t users = keys == key_count_ ? queries_.rows() : batch.queries;
      chunk.load(keys_, first_key, keys, users >= kQueriesWorthAnIndex,
                 [&](std::span<const float> piece, std::size_t before) {
                   watch(keys_, first_key + before, piece, keys_overflow_);
                   const std::size_t loaded = before + piece.size() / most_.dim;
                   report(static_cast<double>(loaded) / keys);
                 });
    }

    const std::size_t slots = std::min(slots_, keys);
    for (std::size_t first = 0; first < batch.queries; first += most_.queries) {
      const CosineShape shape{std::min(most_.queries, batch.queries - first), keys, most_.dim};
      Neighbours found =
          chunk.search(values.subspan(first * shape.dim, shape.queries * shape.dim), shape, slots);
      for (std::size_t query = 0; query < shape.queries; ++query) {
        merge({found, query, slots}, first_key, {batch.neighbours, first + query, slots_});
      }
      report(1 + static_cast<double>(first + shape.queries) / batch.queries);
    }
  }

  const Context& context_;
  VectorFile& keys_;
  VectorFile& queries_;
  const SearchOptions& options_;
  std::size_t key_count_;
  std::size_t slots_;
  std::size_t batch_queries_;
  /// Of one call on the device.
  CosineShape most_;
  std::unique_ptr<DeviceChunk> chunk_;
  bool keys_overflow_ = false;
  bool queries_overflow_ = false;
};

std::string dim_and_place(const formats::VectorFacts& facts) {
  return formats::counted(facts.dim, "dimension") +
         (facts.dim_place.empty() ? "" : " (" + facts.dim_place + ")");
}

}  // namespace

void merge_later_keys(Neighbours& later, Batch& best) {
  for (std::size_t query = 0; query < best.queries; ++query)
    merge({later, query, best.slots}, 0, {best.neighbours, query, best.slots});
}

void check_searchable(VectorFile& keys, VectorFile& queries) {
  formats::require_indexable(keys);
  if (keys.dim() == queries.dim()) return;
  // A label that was taken for a number is a better thing to be told of.
  for (VectorFile* file : {&keys, &queries}) {
    check_values(*file, std::min(file->rows(), formats::kMaxVectorDim / file->dim()));
  }
  const bool is_column = queries.dim() == 1 && queries.rows() == keys.dim();
  throw formats::FormatError(queries.facts().name,
                             "the queries have " + dim_and_place(queries.facts()) +
                                 ", but the keys in " + keys.facts().name + " have " +
                                 dim_and_place(keys.facts()) +
                                 (is_column ? "; if this is one query, write it as one row" : ""));
}

std::size_t search_in_chunks(const Context& context, VectorFile& keys, VectorFile& queries,
                             const SearchOptions& options,
                             const std::function<void(const Batch&)>& on_batch) {
  check_searchable(keys, queries);
  return Search(context, keys, queries, options).run(on_batch);
}

}  // namespace myelin::apps
