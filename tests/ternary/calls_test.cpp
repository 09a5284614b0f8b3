// The public calls: their worked examples, what they refuse, and what they leave alone.
#include <bit>
#include <cfenv>

#include <myelin/ternary.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"
#include "support/ternary.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace myelin {
namespace {

using test::context;
using test::difference;
using test::mentions;
using Words = std::vector<std::uint32_t>;
using Trits = std::vector<std::int8_t>;
using Floats = std::vector<float>;

template <class Call>
std::string refusal(const Call& call) {
  const Error error = test::error_of(call);
  return error.reason() == Reason::InvalidInput ? error.what() : "another kind of error";
}

TEST_CASE("calls on host spans give the worked examples") {
  const std::vector<std::uint8_t> bits{1, 0, 1, 1};
  CHECK(pack_binary(context(), bits) == Words{0xD});
  CHECK(unpack_binary(context(), Words{0xD}, 4) == bits);

  const Trits trits{-1, 0, 1, 1, 1, -1, 0, 1};
  CHECK(pack_ternary(context(), trits, 2, 4) == Words{0x52, 0x49});
  CHECK(unpack_ternary(context(), Words{0x52, 0x49}, 2, 4) == trits);

  const TernaryMatrix matrix =
      ternary_quantize(context(), Floats{-0.5, 0, 2, 2, 1, -1, 0, 0.25}, {2, 4, 2});
  CHECK(matrix.words == Words{0x52, 0x49});
  CHECK(matrix.scales == Floats{0.5, 2, 1, 0.25});

  const TernaryWeights weights(context(), matrix);
  for (const auto mode : {TernaryMode::Limbs, TernaryMode::Chain, TernaryMode::ChainSkipZeros}) {
    CHECK(ternary_gemv(context(), weights, Floats{1, 2, 3, 4}, mode) == Floats{13.5, 0});
    CHECK(ternary_gemv(context(), weights, Trits{1, 2, 3, 4}, Floats{2}, mode) == Floats{27, 0});
    CHECK(ternary_gemm(context(), weights, Floats{1, 1, 2, 0, 3, 0, 4, 0}, 2, mode) ==
          Floats{13.5, -0.5, 0, 1});
    CHECK(ternary_gemm(context(), weights, Trits{1, 1, 2, 0, 3, 0, 4, 0}, Floats{1, 4}, 2, mode) ==
          Floats{13.5, -2, 0, 4});
  }
}

TEST_CASE("a product of no activations needs no memory for them") {
  const TernaryWeights weights(context(), {{2, 0}});
  for (const auto mode : {TernaryMode::Limbs, TernaryMode::Chain, TernaryMode::ChainSkipZeros}) {
    CHECK(ternary_gemm(context(), weights, Floats{}, 3, mode) == Floats(6));
    CHECK(ternary_gemm(context(), weights, Trits{}, Floats{}, 3, mode) == Floats(6));
  }
}

TEST_CASE("bad arguments are refused by name, before anything is written") {
  const TernaryMatrix matrix = test::random_matrix({3, 20, 7}, 1);
  const TernaryWeights weights(context(), matrix);
  Stream stream = context().create_stream();
  auto memory = context().upload(Floats(64, 5));
  const View<float> x = memory.view().subview(0, 20);
  const View<float> y = memory.view().subview(20, 3);

  CHECK(refusal([&] { ternary_gemv(stream, weights, x.subview(0, 19), y); }) ==
        "ternary_gemv: x has 19 elements, but needs 20");
  CHECK_THAT(refusal([&] { ternary_gemv(stream, weights, x, y.subview(0, 2)); }),
             mentions("y has 2"));
  CHECK_THAT(refusal([&] { ternary_gemv(stream, weights, x, memory.view().subview(19, 3)); }),
             mentions("y overlaps x"));
  CHECK_THAT(refusal([&] { ternary_gemv(stream, weights, x, View<float>(nullptr, 3)); }),
             mentions("null"));
  CHECK_THAT(refusal([&] { ternary_gemm(stream, weights, x, SIZE_MAX / 2, y); }),
             mentions("limit"));
  CHECK_THAT(refusal([&] { ternary_gemv(context(), weights, Floats(19)); }), mentions("x has 19"));
  CHECK_THAT(refusal([&] { ternary_gemm(context(), weights, Trits(60), Floats(2), 3); }),
             mentions("x_scales has 2"));
  CHECK_THAT(refusal([&] { ternary_gemv(test::open_backend(), weights, Floats(20)); }),
             mentions("another context's"));
  CHECK_THAT(refusal([&] { unpack_ternary(context(), Words(1), 1, 17); }), mentions("words has 1"));
  CHECK_THAT(refusal([&] { ternary_quantize(context(), Floats(4), {1, 4, 0}); }),
             mentions("group_size"));
  CHECK_THAT(refusal([&] { return TernaryWeights(context(), {matrix.shape, matrix.words, {}}); }),
             mentions("scales has 0"));

  auto scratch = context().allocate<std::byte>(16);
  stream.use_workspace(scratch);
  CHECK_THAT(refusal([&] { ternary_gemv(stream, weights, x, y); }),
             mentions("the workspace has 16 bytes"));
  stream.synchronize();
  CHECK(context().download(memory) == Floats(64, 5));
}

TEST_CASE("a long buffer's tail is left alone, and an empty sum is +0") {
  Stream stream = context().create_stream();
  const TernaryWeights no_columns(context(), {{2, 0}, {}, {}});
  auto y = context().upload(Floats(5, -7));
  ternary_gemm(stream, no_columns, View<const float>(), 2, y);
  stream.synchronize();
  CHECK(difference(Floats{0, 0, 0, 0, -7}, context().download(y)).empty());
  CHECK(ternary_gemm(context(), no_columns, Floats(), 0).empty());
}

TEST_CASE("a second call over the first one's output and scratch gives the same") {
  // Groups of 64 go through the workspace on every backend.
  const TernaryShape shape{4, 512, static_cast<std::size_t>(GENERATE(64, 128))};
  const TernaryWeights weights(context(), {shape, Words(4 * 32, 0x55555555), Floats(4 * 8, 1)});
  Stream stream = context().create_stream();
  auto scratch = context().upload(std::vector(ternary_workspace_bytes(shape, 1), std::byte{0xFF}));
  stream.use_workspace(scratch);
  const auto x = context().upload(Floats(512, 0.5));
  auto y = context().upload(Floats(4, std::bit_cast<float>(0xFFFFFFFF)));
  for (int call = 0; call < 2; ++call) {
    ternary_gemv(stream, weights, x, y);
    stream.synchronize();
    CHECK(context().download(y) == Floats(4, 256));
  }
}

TEST_CASE("with groups of 128 a weight takes 2.25 bits") {
  const TernaryWeights weights(context(), test::random_matrix({64, 2560}, 1));
  CHECK(weights.device_bytes() * 8 * 4 == 64 * 2560 * 9);
}

TEST_CASE("the caller's FPU mode neither changes a result nor is changed") {
  const TernaryMatrix matrix = test::random_matrix({700, 1024}, 1);
  const TernaryWeights weights(context(), matrix);
  const Floats x = oracle::Random(2).uniforms(1024);
  for (const auto mode : {TernaryMode::Limbs, TernaryMode::Chain}) {
    std::fesetround(FE_UPWARD);
    const Floats y = ternary_gemv(context(), weights, x, mode);
#ifdef __x86_64__
    CHECK((_mm_getcsr() & (_MM_ROUND_MASK | _MM_FLUSH_ZERO_MASK)) == _MM_ROUND_UP);
#endif
    CHECK(std::fegetround() == FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    CHECK(difference(oracle::ternary_gemv(matrix, x, mode), y).empty());
  }
}

TEST_CASE("a batch may be longer than a grid is tall") {
  constexpr std::size_t kBatch = 65537;
  const TernaryMatrix matrix = test::random_matrix({2, 3}, 1);
  const TernaryWeights weights(context(), matrix);
  const Floats x = oracle::Random(2).uniforms(3 * kBatch);
  for (const auto mode : {TernaryMode::Limbs, TernaryMode::Chain}) {
    CHECK(difference(oracle::ternary_gemm(matrix, x, kBatch, mode),
                     ternary_gemm(context(), weights, x, kBatch, mode))
              .empty());
  }
}

TEST_CASE("sizes that fill a whole device give the oracle's bits") {
  // Rows from a few tiles to several for each multiprocessor, and from one round of slices to
  // three.
  for (const TernaryShape& shape : {TernaryShape{4100, 2560}, TernaryShape{6912, 384},
                                    TernaryShape{20001, 130}, TernaryShape{300, 9000}}) {
    const TernaryMatrix matrix = test::random_matrix(shape, shape.rows);
    const Floats x = oracle::Random(2).uniforms(shape.columns);
    CHECK(difference(oracle::ternary_gemv(matrix, x),
                     ternary_gemv(context(), TernaryWeights(context(), matrix), x))
              .empty());
  }
}

}  // namespace
}  // namespace myelin
