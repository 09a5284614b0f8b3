// Cosine top-k over a million keys. torch_top_k.py times the peer, under the same names.
#include <myelin/oracle/compare.hpp>
#include <myelin/similarity.hpp>

#include "bench/gpu.hpp"
#include "bench/similarity/vectors.hpp"

namespace myelin::bench {
namespace {

constexpr std::size_t kKeys = 1'000'000;
constexpr std::size_t kMostQueries = 1024;
constexpr std::size_t kCheckedQueries = 8;

struct Prepared {
  SearchVectors vectors;
  /// Copies that take turns.
  std::vector<Buffer<float>> keys;
  std::vector<CosineIndex> indexes;
};

struct Data {
  Distribution distribution;
  std::size_t dim;

  /// Such as "top_k/gaussian/d128/".
  std::string prefix() const {
    return std::string("top_k/") + distribution.name + "/d" + std::to_string(dim) + "/";
  }

  /// Rows of the same data come one after another, and share it.
  const Prepared& prepared() const {
    Stream stream = gpu_context().create_stream();
    static std::string last_prefix;
    static Prepared last;
    if (last_prefix == prefix()) return last;
    last_prefix.clear();
    last.indexes.clear();
    last.keys.clear();
    last.vectors.draw(distribution, {kMostQueries, kKeys, dim});
    // Every call reads at least a byte of each element.
    last.keys = device_copies(last.vectors.keys, copies_past_cache(kKeys * dim));
    for (const auto& keys : last.keys) last.indexes.emplace_back(stream, keys.view(), kKeys, dim);
    stream.synchronize();
    last_prefix = prefix();
    return last;
  }
};

struct Search {
  std::size_t queries;
  std::size_t k;
  bool indexed = true;
};

/// Throws unless the first query, the last, and some at random have the CPU backend's neighbours.
void require_neighbours(const Data& data, const Search& search, const Neighbours& found) {
  const SearchVectors& vectors = data.prepared().vectors;
  const std::size_t count = std::min(search.queries, kCheckedQueries);
  oracle::Random random(2);
  std::vector<float> queries;
  Neighbours sample;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t query = i < 2 ? i * (search.queries - 1) : random.below(search.queries);
    const auto append_row = [query](auto& to, const auto& from, std::size_t width) {
      std::copy_n(&from[query * width], width, std::back_inserter(to));
    };
    append_row(queries, vectors.queries, data.dim);
    append_row(sample.indices, found.indices, search.k);
    append_row(sample.scores, found.scores, search.k);
  }
  // On views, since the call on spans would copy the keys.
  Neighbours expected{std::vector<std::int32_t>(count * search.k),
                      std::vector<float>(count * search.k)};
  Stream cpu = cpu_context().create_stream();
  const auto view = [](auto& values) { return View(values.data(), values.size()); };
  cosine_top_k(cpu, view(queries), view(vectors.keys), {count, kKeys, data.dim},
               static_cast<int>(search.k), view(expected.indices), view(expected.scores));
  cpu.synchronize();
  for (const auto& mismatch : {oracle::compare(expected.indices, sample.indices),
                               oracle::compare(expected.scores, sample.scores)}) {
    if (mismatch) {
      throw std::runtime_error("wrong answer in the sample: " + oracle::describe(*mismatch));
    }
  }
}

Timing time_search(const Data& data, const Search& search) {
  const Context& context = gpu_context();
  const Prepared& prepared = data.prepared();
  const SearchVectors& vectors = prepared.vectors;
  const auto& keys = prepared.keys;
  const auto& indexes = prepared.indexes;
  const auto queries = context.upload(vectors.queries);
  auto indices = context.allocate<std::int32_t>(search.queries * search.k);
  auto scores = context.allocate<float>(search.queries * search.k);
  Stream stream = context.create_stream();

  const auto k = static_cast<int>(search.k);
  const std::size_t bytes =
      search.indexed ? indexes[0].device_bytes() : vectors.keys.size() * sizeof(float);
  const Timing timing = time_in_graph(stream, bytes, keys.size(), [&](std::size_t copy) {
    if (search.indexed) {
      cosine_top_k(stream, indexes[copy], queries, search.queries, k, indices, scores);
    } else {
      cosine_top_k(stream, queries, keys[copy], {search.queries, kKeys, data.dim}, k, indices,
                   scores);
    }
  });
  require_neighbours(data, search, {context.download(indices), context.download(scores)});
  return timing;
}

/// From keys on the device. No graph can hold it, so the host's clock times it, along with the
/// allocation of the new index and the release of the old.
Timing time_build(const Data& data) {
  const Context& context = gpu_context();
  const SearchVectors& vectors = data.prepared().vectors;
  const Buffer<float>& keys = data.prepared().keys.front();
  Stream stream = context.create_stream();
  CosineIndex index(stream, keys, kKeys, data.dim);
  stream.synchronize();
  const std::size_t bytes = keys.size() * sizeof(float) + index.device_bytes();
  const Timing timing = time_on_host(bytes, 1, [&](std::size_t /*copy*/) {
    index = CosineIndex(stream, keys, kKeys, data.dim);
    stream.synchronize();
  });
  require_neighbours(data, {kCheckedQueries, 10},
                     cosine_top_k(context, index, vectors.queries, kCheckedQueries, 10));
  return timing;
}

void add_search_rows(const Data& data, std::initializer_list<std::size_t> query_counts,
                     bool indexed = true) {
  for (const std::size_t queries : query_counts) {
    for (const std::size_t k : {10, 100}) {
      add_row(data.prefix() + "q" + std::to_string(queries) + "/k" + std::to_string(k) +
                  (indexed ? "/myelin" : "/myelin_no_index"),
              [=] { return time_search(data, {queries, k, indexed}); });
    }
  }
}

}  // namespace

void add_similarity_rows() {
  for (const std::size_t dim : {128, 768}) {
    const Data gaussian{kGaussian, dim};
    add_row(gaussian.prefix() + "build_index", [=] { return time_build(gaussian); });
    add_search_rows(gaussian, {1, 64}, false);
    for (const Distribution& distribution : {kGaussian, kClustered, kSharedMean}) {
      add_search_rows({distribution, dim}, {1, 64, kMostQueries});
    }
    add_search_rows({kAllEqual, dim}, {64});
  }
}

}  // namespace myelin::bench
