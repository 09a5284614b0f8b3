// Offsets of 2^31 elements. This needs 20 GiB, so it runs on a GPU alone.
#include <limits>

#include <myelin/routing.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using Floats = std::vector<float>;

TEST_CASE("the last row of more than 2^31 scores is right") {
  constexpr std::size_t kBefore = std::size_t{1} << 31;
  constexpr std::size_t kLongest = 65536;
  if (context().capabilities().memory_bytes < std::size_t{20} << 30)
    test::skip("the device has less than 20 GiB");
  auto x = context().allocate<float>(kBefore + kLongest);
  auto y = context().allocate<float>(x.size());
  Stream stream = context().create_stream();
  const Floats zeros(kBefore / 64);
  for (std::size_t first = 0; first < kBefore; first += zeros.size())
    stream.upload(zeros, x.view().subview(first, zeros.size()));

  // Several rows to a warp, a warp to a row, a block to a row, and tiles apart.
  for (const std::size_t columns :
       {std::size_t{64}, std::size_t{1024}, std::size_t{4096}, kLongest}) {
    const ScoreShape shape{kBefore / columns + 1, columns};
    Floats last(columns);
    last[7] = 200;
    stream.upload(last, x.view().subview(kBefore, columns));
    softmax(stream, x, shape, y);
    auto indices = context().allocate<std::int32_t>(shape.rows * 2);
    routing_top_k(stream, x, shape, 2, indices);
    stream.synchronize();

    last[7] = 1;
    CHECK(difference(last, context().download(y.view().subview(kBefore, columns))).empty());
    CHECK(difference(Floats(columns, 1.0F / static_cast<float>(columns)),
                     context().download(y.view().subview(kBefore - columns, columns)))
              .empty());
    CHECK(context().download(indices.view().subview(indices.size() - 4, 4)) ==
          std::vector<std::int32_t>{0, 1, 7, 0});
  }

  // As vectors: the only score that is not 0 is the 200, which the bias triples.
  neuro_bias_logits(stream, x, x, 2, y);
  auto index = context().allocate<std::uint32_t>(1);
  auto score = context().allocate<float>(1);
  adjusted_argmax(stream, y, x, 1, index, score);
  stream.synchronize();
  CHECK(context().download(index)[0] == kBefore + 7);
  CHECK(context().download(score)[0] == 400);
}

TEST_CASE("a masked row may have more columns than a float can count") {
  constexpr std::size_t kColumns = (1 << 24) + 3;
  const Floats x(kColumns, -std::numeric_limits<float>::infinity());
  const Floats uniform(kColumns, 1.0F / static_cast<float>(kColumns + 1));
  CHECK(difference(uniform, softmax(context(), x, {1, kColumns})).empty());
}

}  // namespace
}  // namespace myelin
