#include <future>

#include <myelin/myelin.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"
#include "support/ternary.hpp"

namespace myelin {
namespace {

using test::context;
using test::error_of;
using test::mentions;

TEST_CASE("buffers and parts of them go to the device and back") {
  auto buffer = context().upload(std::vector{1, 2, 3, 4, 5});
  Stream stream = context().create_stream();
  const std::vector patch{8, 9};
  stream.upload(patch, buffer.view().subview(1, 3));
  stream.synchronize();
  CHECK(context().download(buffer) == std::vector{1, 8, 9, 4, 5});
  CHECK(context().download(buffer.view().subview(5, 0)).empty());
  CHECK(context().download(context().allocate<float>(0)).empty());

  CHECK_THAT(error_of([&] { buffer.view().subview(4, 2); }).what(), mentions("do not fit in 5"));
  CHECK_THAT(error_of([&] { buffer.view().subview(2, SIZE_MAX); }).what(), mentions("do not fit"));
  CHECK_THAT(error_of([&] { stream.upload(patch, buffer.view().subview(0, 1)); }).what(),
             mentions("2 elements do not fit in 1"));
}

TEST_CASE("buffers and streams outlive their context, but belong to no other") {
  std::optional<Context> owner = test::open_backend();
  Stream stream = owner->create_stream();
  const auto buffer = owner->upload(std::vector{7});
  owner.reset();
  std::vector<int> values(1);
  stream.download(buffer.view(), values);
  stream.synchronize();
  CHECK(values[0] == 7);
  CHECK_THAT(error_of([&] { context().download(buffer); }).what(), mentions("another context's"));
}

TEST_CASE("the context still works after it runs out of memory") {
  // WebGPU does not tell how much there is, but has a limit of its own.
  const auto& adapter = context().capabilities().adapter;
  const std::size_t too_much =
      adapter ? std::size_t{1} << 44 : 2 * context().capabilities().memory_bytes;
  Stream stream = context().create_stream();
  for (const Error& error : {error_of([&] { context().allocate<std::byte>(too_much); }),
                             error_of([&] { stream.reserve_workspace(too_much); })}) {
    CHECK(error.kind() == Error::Kind::OutOfMemory);
    CHECK(error.reason().has_value() == (adapter && too_much > adapter->limits.buffer_bytes));
  }
  CHECK(error_of([] { context().allocate<float>(SIZE_MAX / 2); }).reason() == Reason::InvalidInput);

  const TernaryMatrix matrix = test::random_matrix({5, 200, 64}, 1);
  const std::vector<float> x = oracle::Random(2).uniforms(200);
  const TernaryWeights weights(context(), matrix);
  const auto input = context().upload(x);
  auto y = context().allocate<float>(5);
  ternary_gemv(stream, weights, input, y);
  stream.synchronize();
  CHECK(test::difference(oracle::ternary_gemv(matrix, x), context().download(y)).empty());
}

TEST_CASE("threads share a context and its weights") {
  // Large enough that the CPU backend wants its pool, for which the threads then compete.
  constexpr std::size_t kRows = 700;
  constexpr std::size_t kColumns = 1024;
  const TernaryMatrix matrix = test::random_matrix({kRows, kColumns}, 3);
  const TernaryWeights weights(context(), matrix);
  const auto work = [&](std::size_t batch) {
    const std::vector<float> x = oracle::Random(batch).uniforms(kColumns * batch);
    const std::vector<float> expected = oracle::ternary_gemm(matrix, x, batch);
    Stream stream = context().create_stream();
    std::string differences;
    for (int round = 0; round < 20; ++round) {
      differences += test::difference(expected, ternary_gemm(context(), weights, x, batch));
      const auto input = context().upload(x);
      auto y = context().allocate<float>(kRows * batch);
      ternary_gemm(stream, weights, input, batch, y);
      stream.synchronize();
      differences += test::difference(expected, context().download(y));
    }
    return differences;
  };
  std::vector<std::future<std::string>> threads;
  for (const std::size_t batch : {1, 2, 3, 9, 12, 17})
    threads.push_back(std::async(std::launch::async, work, batch));
  for (auto& thread : threads) CHECK(thread.get().empty());
}

}  // namespace
}  // namespace myelin
