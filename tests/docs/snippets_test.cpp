// The docs' C++ snippets, each between the names that it needs and a check of what it claims.
#include <array>
#include <cstdio>
#include <iostream>
#include <numeric>

#include <myelin/myelin.hpp>
#include <myelin/network.hpp>
#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

constexpr std::array kWeights{1.0F, 0.0F, -1.0F, 2.0F, 2.0F, 0.0F};

myelin::TernaryMatrix small_matrix() { return myelin::oracle::ternary_quantize(kWeights, {2, 3}); }

/// For snippets that name files.
class InTemporaryFolder {
 public:
  InTemporaryFolder() { std::filesystem::current_path(folder_.path()); }
  InTemporaryFolder(const InTemporaryFolder&) = delete;
  InTemporaryFolder& operator=(const InTemporaryFolder&) = delete;
  ~InTemporaryFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  myelin::test::TemporaryFolder folder_;
};

struct Chained {
  myelin::Context context;
  myelin::Stream stream = context.create_stream();
  myelin::Buffer<std::uint32_t> x = context.upload(Words{7, 300, 2}),
                                mask = context.upload(Words{1, 0, 1}),
                                kept = context.upload(Words(3)), count = context.upload(Words(1));
};

TEST_CASE("README") {
  const auto& w = kWeights;
  const Floats x{1, 2, 4};
  const std::size_t rows = 2, columns = 3;
#include "readme_1.inc"
  CHECK(y == Floats{-3, 6});
}

TEST_CASE("runtime: two forms") {
  const myelin::TernaryMatrix matrix = small_matrix();
  const Floats x{1, 2, 4};
#include "runtime_1.inc"
  CHECK(y == Floats{-3, 6});
}

TEST_CASE_METHOD(Chained, "runtime: recording") {
  auto sorted = context.upload(Words(3));
#include "runtime_2.inc"
  CHECK(context.download(sorted) == Words{2, 7, 0});
}

TEST_CASE_METHOD(Chained, "primitives") {
  const Floats depths{3, 1};
  auto in_order = context.upload(Words(3)), total = context.upload(Words(1));
#include "primitives_1.inc"
  stream.synchronize();
  CHECK(sorted == Floats{1, 3});
  CHECK(context.download(total) == Words{9});
}

TEST_CASE("numerics") {
  const myelin::TernaryMatrix weights = small_matrix();
  const Floats x{1, 2, 4}, y{-3, 6.5F};
  const std::size_t batch = 1;
  const auto mode = myelin::TernaryMode::Limbs;
  std::stringbuf printed;
  std::streambuf* const before = std::cerr.rdbuf(&printed);
#include "numerics_1.inc"
  std::cerr.rdbuf(before);
  CHECK(printed.str().starts_with("y[1] is 6.5"));
}

TEST_CASE("verify") {
  const std::uint64_t seed = 1;
  int calls = 0;
  const auto my_pack = [&](const std::vector<std::int8_t>& values) {
    ++calls;
    return myelin::pack_ternary(myelin::Context(), values, 1, values.size());
  };
#include "verify_1.inc"
  CHECK(calls == 1);
}

TEST_CASE_METHOD(Chained, "routing") {
  const std::size_t tokens = 1, experts = 9;
  const auto logits = context.upload(Floats{0, 1, 2, 3, 4, 5, 6, 7, 8});
  auto indices = context.allocate<std::int32_t>(8);
  auto probabilities = context.allocate<float>(8);
#include "routing_1.inc"
  stream.synchronize();
  CHECK(context.download(indices) == std::vector{8, 7, 6, 5, 4, 3, 2, 1});
}

TEST_CASE("sat") {
  const myelin::Context context;
  std::vector<std::uint8_t> model;
  const auto use = [&](const auto& values) { model = values; };
#include "sat_1.inc"
  CHECK(model == std::vector<std::uint8_t>{0, 1});
}

TEST_CASE_METHOD(InTemporaryFolder, "similarity") {
  const myelin::Context context;
  const Floats keys{1, 0, 0, 1}, queries{1, 3};
  const std::size_t key_count = 2, dim = 2, query_count = 1;
#include "similarity_1.inc"
  CHECK(best.indices[0] == 1);
  CHECK(std::filesystem::exists("keys.index"));
}

TEST_CASE("spiking") {
  const myelin::Context context;
  const std::size_t n = 2;
  const Floats w(n * n), currents(1000 * n, 2);
#include "spiking_1.inc"
  CHECK(spikes[0] == 3);
}

TEST_CASE_METHOD(Chained, "transformer") {
  const std::size_t sequences = 1, capacity = 4, kv_heads = 1, head_size = 2, tokens = 1, heads = 2;
  auto q = context.upload(Floats(4, 1)), k = context.upload(Floats(2, 1));
  auto v = context.upload(Floats{3, 5}), y = context.upload(Floats(4));
  auto k_cache = context.allocate<std::uint16_t>(8), v_cache = context.allocate<std::uint16_t>(8);
  const auto positions = context.upload(Words{0}), lengths = context.upload(Words{1});
#include "transformer_1.inc"
  stream.synchronize();
  CHECK(context.download(y) == Floats{3, 5, 3, 5});
}

TEST_CASE("snn", "[.data]") {
  const auto file = myelin::test::data_folder() / "nir/rnn/braille_noDelay_bias_zero.nir";
  try {
    const myelin::SpikingModel readable(file);
  } catch (const myelin::Error& error) {
    if (error.kind() == myelin::Error::Kind::Unavailable) myelin::test::skip(error.what());
  }
  const auto whole_path = std::filesystem::absolute(file);
  const InTemporaryFolder folder;
  std::filesystem::copy(whole_path, "braille.nir");
  const myelin::Context context;
  const std::size_t ticks = 50;
  const Floats input(ticks * 8 * 12, 1);
#include "snn_1.inc"
  CHECK(std::reduce(spikes.begin(), spikes.end()) > 0);
  CHECK(v != Floats(v.size()));
}

TEST_CASE("webgpu: by name", "[.webgpu]") {
  myelin::test::context();
  const Floats depths{3, 1};
#include "webgpu_1.inc"
  CHECK(sorted == Floats{1, 3});
}

TEST_CASE("wgsl", "[.webgpu]") {
  myelin::test::context();
#include "wgsl_1.inc"
  CHECK(context.download(numbers) == Words{2, 3, 4});
}

}  // namespace
