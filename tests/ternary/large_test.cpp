// Offsets past 2^32 bytes and 2^31 elements. This needs 12 GiB, so it runs on a GPU alone.
#include <myelin/ternary.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"
#include "support/ternary.hpp"

namespace myelin {
namespace {

using test::context;

TEST_CASE("the last rows of an output of 2^31 elements are right") {
  constexpr std::size_t kRows = 32769 + 32;
  constexpr std::size_t kBatch = 65536;
  if (context().capabilities().memory_bytes < std::size_t{12} << 30)
    test::skip("the device has less than 12 GiB");
  auto y = context().allocate<float>(kRows * kBatch);
  Stream stream = context().create_stream();
  // The plain GEMM, the tiled one, and the chain.
  for (const auto& [depth, mode] : {std::pair<std::size_t, TernaryMode>{16, TernaryMode::Limbs},
                                    {128, TernaryMode::Limbs},
                                    {16, TernaryMode::Chain}}) {
    const TernaryMatrix matrix = test::random_matrix({kRows, depth}, 1);
    const std::vector<float> x = oracle::Random(2).uniforms(depth * kBatch);
    const auto last_words = std::span(matrix.words).last(matrix.shape.words_per_row());
    const TernaryMatrix last_row{
        {1, depth}, {last_words.begin(), last_words.end()}, {matrix.scales.back()}};

    const TernaryWeights weights(context(), matrix);
    const auto input = context().upload(x);
    ternary_gemm(stream, weights, input, kBatch, y, mode);
    stream.synchronize();
    CHECK(test::difference(oracle::ternary_gemm(last_row, x, kBatch, mode),
                           context().download(y.view().subview(y.size() - kBatch, kBatch)))
              .empty());
  }

  // The same memory as 2^33 bytes, whose signs are packed and unpacked again.
  const View<std::int8_t> bytes(reinterpret_cast<std::int8_t*>(y.data()),
                                y.size() * sizeof(float) - 3);
  const View<std::int8_t> tail = bytes.subview(bytes.size() - 1000, 1000);
  const auto before = context().download(tail);
  auto words = context().allocate<std::uint32_t>(ceil_div(bytes.size(), kTritsPerWord));
  pack_ternary(stream, bytes, 1, bytes.size(), words);
  unpack_ternary(stream, words, 1, bytes.size(), bytes);
  stream.synchronize();
  CHECK(test::difference(oracle::unpack_ternary(oracle::pack_ternary(before), 1000),
                         context().download(tail))
            .empty());
}

}  // namespace
}  // namespace myelin
