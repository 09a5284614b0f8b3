// Lengths past 2^31, and runs that only real timing can vary. These need a GPU.
#include <myelin/primitives.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr Word kHalf = 1U << 31;

void require_memory(std::size_t gibibytes) {
  if (context().capabilities().memory_bytes < gibibytes << 30)
    test::skip("the device has less than " + std::to_string(gibibytes) + " GiB");
}

/// Whatever `any` holds.
void set_to_one(Stream& stream, const Buffer<Word>& any, Buffer<Word>& ones) {
  predicate_mask(stream, any, {Comparison::GreaterEqual, 0}, ones);
}

Words words_at(Stream& stream, const Buffer<Word>& array, std::size_t first, std::size_t count) {
  stream.synchronize();
  return context().download(array.view().subview(first, count));
}

template <class T>
View<T> as(Buffer<Word>& words) {
  return View<T>(reinterpret_cast<T*>(words.data()), words.size());
}

TEST_CASE("every op works on more than 2^31 items") {
  require_memory(56);
  constexpr Word kPast = 100'003;
  constexpr Word kItems = kHalf + kPast;
  auto ones = context().allocate<Word>(kItems);
  auto places = context().allocate<Word>(kItems);
  auto a = context().allocate<Word>(kItems);
  auto b = context().allocate<Word>(kItems);
  auto count = context().allocate<Word>(1);
  auto small = context().allocate<Word>(2);
  Stream on = context().create_stream();
  on.reserve_workspace(sort_workspace_bytes(kItems, true));
  const auto first = [&](const Buffer<Word>& array) { return words_at(on, array, 0, 1)[0]; };

  set_to_one(on, a, ones);
  exclusive_scan(on, ones, places);
  CHECK(words_at(on, places, kItems - 2, 2) == Words{kItems - 2, kItems - 1});
  reduce_max(on, places, small);
  CHECK(first(small) == kItems - 1);
  histogram(on, ones, 2, small);
  CHECK(words_at(on, small, 0, 2) == Words{0, kItems});
  histogram_even(on, places, {2, 2, 0xFFFFFFFE}, small);
  CHECK(words_at(on, small, 0, 2) == Words{kHalf - 2, kPast});
  run_length_encode(on, ones, a, b, count);
  CHECK(Words{first(count), first(b)} == Words{1, kItems});
  run_length_encode(on, places, a, b, count);
  CHECK(first(count) == kItems);
  CHECK(words_at(on, a, kItems - 1, 1)[0] == kItems - 1);

  // As signed keys, the places past 2^31 come first.
  argmin_by_key(on, as<std::int32_t>(places), places, as<std::int32_t>(small), count);
  CHECK(first(count) == kHalf);
  sort_pairs(on, as<std::int32_t>(places), places, as<std::int32_t>(a), b);
  CHECK(words_at(on, b, kPast - 1, 2) == Words{kItems - 1, 0});
  CHECK(words_at(on, a, kItems - 2, 2) == Words{kHalf - 2, kHalf - 1});

  predicate_mask(on, a, {Comparison::NotEqual, 5}, ones);
  compact(on, a, ones, b, count);
  CHECK(first(count) == kItems - 1);
  sort(on, counted(b, count), a);
  CHECK(words_at(on, a, 4, 2) == Words{4, 6});
  CHECK(words_at(on, a, kHalf - 2, 2) == Words{kHalf - 1, kHalf});
  reduce_sum(on, counted(a, count), small);
  CHECK(first(small) == static_cast<Word>(std::uint64_t{kItems} * (kItems - 1) / 2 - 5));
}

TEST_CASE("sums and scans work on more than 2^32 items") {
  require_memory(36);
  constexpr std::size_t kItems = (std::size_t{1} << 32) + 9;
  auto ones = context().allocate<Word>(kItems);
  auto sums = context().allocate<Word>(kItems);
  Stream on = context().create_stream();
  set_to_one(on, sums, ones);
  inclusive_scan(on, ones, sums);
  CHECK(words_at(on, sums, kItems - 11, 3) == Words{0xFFFFFFFF, 0, 1});
  const std::uint32_t marker = 70;
  on.upload({&marker, 1}, ones.view().subview(kItems - 1, 1));
  reduce_sum(on, ones, sums);
  CHECK(words_at(on, sums, 0, 1)[0] == 78);
}

TEST_CASE("a float scan over three levels of tiles has the oracle's bits, every time") {
  constexpr std::size_t kItems = (std::size_t{1} << 23) + (1 << 18) + 8195;
  const std::vector<float> x = oracle::Random(1).uniforms(kItems);
  const std::vector<float> due = oracle::inclusive_scan<float>(x);
  const auto input = context().upload(x);
  auto y = context().allocate<float>(kItems);
  std::vector<float> held(kItems);
  Stream on = context().create_stream();
  for (int run = 0; run < 100; ++run) {
    inclusive_scan(on, input, y);
    on.download(y.view(), held);
    on.synchronize();
    REQUIRE(difference(due, held).empty());
  }
}

}  // namespace
}  // namespace myelin
