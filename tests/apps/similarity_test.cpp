// Searches over files, and the file of an index.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include <myelin/oracle/similarity.hpp>
#include <myelin/similarity.hpp>

#include "apps/similarity/chunked_search.hpp"
#include "formats/error.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::test {
namespace {

namespace fs = std::filesystem;

class Vectors final : public formats::VectorFile {
 public:
  Vectors(std::vector<float> all, std::size_t dim) : values(std::move(all)) {
    facts_ = {"memory", "test", values.size() / dim, dim};
  }

  void read(std::size_t first, std::span<float> rows) override {
    if (first + rows.size() / dim() > good_rows) throw formats::FormatError("a bad row");
    std::ranges::copy(std::span(values).subspan(first * dim(), rows.size()), rows.begin());
    rows_read += rows.size() / dim();
  }

  std::vector<float> values;
  std::size_t good_rows = SIZE_MAX;
  std::size_t rows_read = 0;
};

/// With few levels and a short `dim`, most scores tie.
std::vector<float> drawn(std::size_t count, int levels) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % levels) - (levels - 1) / 2.0F;
  return values;
}

bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// Returns the keys in a chunk.
std::size_t check_search(Vectors& keys, Vectors& queries, const apps::SearchOptions& options) {
  Neighbours found;
  const std::size_t chunk_keys =
      apps::search_in_chunks(context(), keys, queries, options, [&](const apps::Batch& batch) {
        CHECK(batch.first_query * batch.slots == found.indices.size());
        std::ranges::copy(batch.neighbours.indices, std::back_inserter(found.indices));
        std::ranges::copy(batch.neighbours.scores, std::back_inserter(found.scores));
      });
  const Neighbours expected =
      oracle::cosine_top_k(queries.values, keys.values, {queries.rows(), keys.rows(), keys.dim()},
                           static_cast<std::int64_t>(std::min(options.k, keys.rows())));
  CHECK(found.indices == expected.indices);
  CHECK(same_bits(found.scores, expected.scores));
  return chunk_keys;
}

TEST_CASE("chunks and batches give the bits of one search", "[any]") {
  Vectors keys(drawn(23 * 2, 3), 2);
  Vectors queries(drawn(5 * 2, 3), 2);
  // Query 0 scores -0 with key 0, 0 with key 1 and NaN with key 2. Query 1 finds nothing.
  std::ranges::copy(std::vector{-1e-30F, 1e18F, 0.0F, 1.0F, NAN, 1.0F}, keys.values.begin());
  std::ranges::copy(std::vector{1.0F, 0.0F, NAN, 0.0F}, queries.values.begin());
  REQUIRE(same_bits(oracle::cosine_batched(queries.values, keys.values, {1, 2, 2}), {-0.0F, 0.0F}));

  const std::size_t k = GENERATE(std::size_t{4}, SIZE_MAX);
  const std::size_t chunk = GENERATE(1, 5, 22);
  CAPTURE(k, chunk);
  CHECK(check_search(keys, queries, {k, chunk, 3}) == chunk);
}

TEST_CASE("keys that fit are read once, and the progress rises to 1", "[any]") {
  Vectors keys(drawn(9 * 3, 99), 3);
  Vectors queries(drawn(17 * 3, 99), 3);
  std::vector<double> progress;
  check_search(keys, queries, {2, {}, 8, [&](double done) { progress.push_back(done); }});
  CHECK(keys.rows_read == 9);
  CHECK(std::ranges::is_sorted(progress));
  CHECK(progress.back() == 1);
}

TEST_CASE("a bad query is refused before any batch is given", "[any]") {
  Vectors keys(drawn(4, 9), 2);
  Vectors queries(drawn(6, 9), 2);
  queries.good_rows = 2;
  int batches = 0;
  CHECK_THROWS_AS(apps::search_in_chunks(context(), keys, queries, {1, {}, 1},
                                         [&](const apps::Batch&) { ++batches; }),
                  formats::FormatError);
  CHECK(batches == 0);
}

TEST_CASE("a search shrinks to the memory that is free", "[memory]") {
  Vectors keys(drawn(600 * 64, 99), 64);
  const std::size_t count = GENERATE(2, 16);
  Vectors queries(drawn(count * 64, 99), 64);
  // The simulator's memory is the process's own, and pages that are never touched cost nothing.
  const auto leaving = [](std::size_t bytes) {
    return context().allocate<std::byte>(context().capabilities().memory_bytes - bytes);
  };
  {
    const auto taken = leaving(keys.values.size() * sizeof(float) * 2 / 3);
    CHECK(check_search(keys, queries, {5}) <= 300);
  }
  const auto taken = leaving(0);
  CHECK(error_of([&] { check_search(keys, queries, {5}); }).kind() == Error::Kind::OutOfMemory);
}

TEST_CASE("an index that one backend saved opens on another", "[any]") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "index";
  const Context cpu(Backend::Cpu);
  const std::size_t count = GENERATE(0, 70);
  const std::vector<float> keys = drawn(count * 33, 99);
  const std::vector<float> queries = drawn(2 * 33, 99);
  const Neighbours expected = oracle::cosine_top_k(queries, keys, {2, count, 33}, 4);

  for (const auto& [saver, loader] : {std::pair(cpu, context()), std::pair(context(), cpu)}) {
    CosineIndex(saver, keys, count, 33).save(saver, path);
    const CosineIndex index = CosineIndex::load(loader, path);
    CHECK(index.device_bytes() == CosineIndex(loader, keys, count, 33).device_bytes());
    const Neighbours found = cosine_top_k(loader, index, queries, 2, 4);
    CHECK(found.indices == expected.indices);
    CHECK(same_bits(found.scores, expected.scores));
  }
}

TEST_CASE("an index of several pieces keeps its keys", "[any]") {
  const TemporaryFolder folder;
  const Context cpu(Backend::Cpu);
  const std::vector<float> keys = drawn(1025 * 1025, 9999);
  CosineIndex(cpu, keys, 1025, 1025).save(cpu, folder.path() / "index");
  const CosineIndex index = CosineIndex::load(cpu, folder.path() / "index");
  CHECK(same_bits(cpu.download(index.keys()), keys));
}

TEST_CASE("an index of version 1 opens", "[any]") {
  const CosineIndex index = CosineIndex::load(context(), MYELIN_FIXTURES "/cosine_v1.index");
  CHECK(context().download(index.keys()) == std::vector<float>{0, 1, 2, 0, 1, 1, 1, 0});
  CHECK(cosine_top_k(context(), index, std::vector<float>{1, 0}, 1, 5).indices ==
        std::vector{1, 3, 2, 0, -1});
}

TEST_CASE("an index file's errors name the file, the field and the offset", "[any]") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "keys.index";
  const auto refusal = [&] {
    const Error error = error_of([&] { CosineIndex::load(context(), path); });
    CHECK(error.kind() == Error::Kind::InvalidInput);
    return std::string(error.what());
  };
  CHECK_THAT(refusal(), mentions("CosineIndex::load: keys.index: cannot read it: No such file"));

  const CosineIndex index(context(), drawn(6, 9), 3, 2);
  const auto damage = [&](std::streamoff offset) {
    index.save(context(), path);
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(offset).put('\x7f');
  };
  damage(40);
  CHECK_THAT(refusal(), mentions("keys.index: checksum at byte 56"));
  damage(1);
  CHECK_THAT(refusal(), mentions("keys.index: magic at byte 0"));

  CHECK_THAT(error_of([&] { index.save(context(), folder.path() / "none/a"); }).what(),
             mentions("CosineIndex::save: a: cannot write it"));
  CHECK_THAT(error_of([&] { index.save(Context(Backend::Cpu), path); }).what(),
             mentions("the index is another context's"));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

}  // namespace
}  // namespace myelin::test
