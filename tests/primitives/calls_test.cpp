// The public calls: their worked examples, what they refuse, and what they leave alone.
#include <bit>
#include <cfenv>
#include <limits>
#include <numeric>

#include <myelin/primitives.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using test::mentions;
using Word = std::uint32_t;
using Words = std::vector<Word>;
using Floats = std::vector<float>;
using Records = std::vector<Record<Word>>;

constexpr Word kLast = 0xFFFFFFFF;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class Call>
std::string refusal(const Call& call) {
  const Error error = test::error_of(call);
  return error.reason() == Reason::InvalidInput ? error.what() : "another kind of error";
}

template <class To, class From>
std::vector<To> recast(const std::vector<From>& items) {
  std::vector<To> cast(items.size());
  std::ranges::transform(items, cast.begin(), [](From item) { return std::bit_cast<To>(item); });
  return cast;
}

Words places(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

TEST_CASE("the worked examples hold, on host arrays") {
  const Context& on = context();
  const Words x{3, 1, 1, 7, 3};
  CHECK(Words{reduce_sum(on, x), reduce_min(on, x), reduce_max(on, x)} == Words{15, 1, 7});
  CHECK(inclusive_scan(on, x) == Words{3, 4, 5, 12, 15});
  CHECK(exclusive_scan(on, x) == Words{0, 3, 4, 5, 12});
  const Words mask = predicate_mask(on, x, {Comparison::GreaterEqual, 3});
  CHECK(mask == Words{1, 0, 0, 1, 1});
  CHECK(predicate_mask(on, x, {Comparison::Within, 3, 1}) == Words(5));
  CHECK(compact(on, x, mask) == Words{3, 7, 3});
  CHECK(sort(on, x) == Words{1, 1, 3, 3, 7});
  CHECK(sort_pairs(on, x, places(5), 3).values == Words{1, 2, 0, 4, 3});
  CHECK(histogram(on, x, 4) == Words{0, 2, 0, 2});
  CHECK(histogram_even(on, x, {2, 1, 7}) == Words{4, 0});
  const Runs<Word> runs = run_length_encode(on, x);
  CHECK((runs.values == Words{3, 1, 7, 3} && runs.lengths == Words{1, 2, 1, 1}));

  const Records records{{5, 0}, {2, 9}, {2, 4}};
  CHECK(argmin_by_key(on, records) == Record<Word>{2, 4});
  CHECK(argmin_by_key(on, Words{5, 2, 2}, Words{0, 9, 4}) == Record<Word>{2, 4});
  CHECK(sort(on, records) == Records{{2, 9}, {2, 4}, {5, 0}});
  CHECK(predicate_mask(on, records, {Comparison::Equal, 2}) == Words{0, 1, 1});
  CHECK(compact(on, records, value_mask(on, records, {Comparison::Less, 9})) ==
        Records{{5, 0}, {2, 4}});
}

TEST_CASE("no items give each op's identity") {
  const Context& on = context();
  const Words none;
  CHECK(Words{reduce_sum(on, none), reduce_min(on, none), reduce_max(on, none)} ==
        Words{0, kLast, 0});
  CHECK(reduce_max(on, std::vector<std::int32_t>()) == std::numeric_limits<std::int32_t>::min());
  CHECK(Floats{reduce_min(on, Floats()), reduce_max(on, Floats())} ==
        Floats{kInfinity, -kInfinity});
  CHECK(argmin_by_key(on, Records()) == Record<Word>{kLast, kLast});
  CHECK(histogram(on, none, 2) == Words{0, 0});
  CHECK((sort(on, none).empty() && inclusive_scan(on, none).empty()));
  CHECK((compact(on, none, none).empty() && run_length_encode(on, none).values.empty()));
}

TEST_CASE("ops that move floats keep the bits of every NaN, zero and subnormal") {
  const Words bits{0xFFC00001, 0x80000001, 0x7F800001, 0, 0x80000000, 0xBF800000};
  const Floats x = recast<float>(bits);
  const Words sorted{0xBF800000, 0x80000001, 0, 0x80000000, 0xFFC00001, 0x7F800001};
  CHECK(recast<Word>(sort(context(), x)) == sorted);
  CHECK(recast<Word>(sort_pairs(context(), x, bits).keys) == sorted);
  CHECK(recast<Word>(compact(context(), x, Words(6, 1))) == bits);
  CHECK(recast<Word>(run_length_encode(context(), x).values) ==
        Words{0xFFC00001, 0x80000001, 0x7F800001, 0, 0xBF800000});
}

TEST_CASE("a histogram clears its counts in the order of its stream") {
  const Floats busy = oracle::Random(1).uniforms(5000);
  const Words sevens(4, 7);
  const Words values{0, 1, 1, 3};
  const auto unsorted = context().upload(busy);
  auto sorted = context().allocate<float>(busy.size());
  auto samples = context().allocate<Word>(4);
  auto counts = context().allocate<Word>(4);
  Stream stream = context().create_stream();
  sort(stream, unsorted, sorted);
  stream.upload(sevens, counts.view());
  stream.upload(values, samples.view());
  histogram(stream, samples, 4, counts);
  stream.synchronize();
  CHECK(context().download(counts) == Words{1, 2, 0, 1});
}

TEST_CASE("the caller's mode of rounding moves neither an edge nor a sum") {
  const Floats x = oracle::Random(2).uniforms(1500);
  const EvenBins<float> bins{7, -0.7F, 1e-20F};
  // The floats round each edge.
  Floats near;
  for (int j = 1; j < 7; ++j) {
    for (const Word step : {kLast, 0U, 1U})
      near.push_back(
          std::bit_cast<float>(std::bit_cast<Word>(-0.1F * static_cast<float>(j)) + step));
  }
  const Words counts = oracle::histogram_even<float>(near, bins);
  const Floats sums = oracle::inclusive_scan<float>(x);
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    const Words counted_now = histogram_even(context(), near, bins);
    const Floats summed_now = inclusive_scan(context(), x);
    std::fesetround(FE_TONEAREST);
    CHECK(counted_now == counts);
    CHECK(difference(sums, summed_now).empty());
  }
}

TEST_CASE("overlap and short outputs are refused, and nothing is written") {
  const Words before = places(40);
  auto memory = context().upload(before);
  const auto at = [&](std::size_t first, std::size_t count) {
    return memory.view().subview(first, count);
  };
  const auto x = at(0, 8);
  const auto a = at(10, 8);
  const auto b = at(20, 8);
  const auto one = at(30, 1);
  Stream on = context().create_stream();
  const auto is_refused = [](const char* why, const auto& call) {
    CHECK_THAT(refusal(call), mentions(why));
  };

  is_refused("sort: sorted overlaps items", [&] { sort(on, x, x); });
  is_refused("sorted_values overlaps values", [&] { sort_pairs(on, x, a, b, a); });
  is_refused("y overlaps x", [&] { inclusive_scan(on, x, at(7, 8)); });
  is_refused("the result overlaps x", [&] { reduce_sum(on, x, at(3, 1)); });
  is_refused("mask overlaps x", [&] { predicate_mask(on, x, {Comparison::Less, 1}, x); });
  is_refused("kept overlaps mask", [&] { compact(on, x, a, a, one); });
  is_refused("count overlaps the resident count", [&] { compact(on, counted(x, one), a, b, one); });
  is_refused("values overlaps lengths", [&] { run_length_encode(on, x, a, a, one); });
  is_refused("counts overlaps x", [&] { histogram(on, x, 2, at(6, 2)); });
  is_refused("key overlaps value", [&] { argmin_by_key(on, x, a, one, one); });

  // A resident count could be anything, so the capacity decides.
  is_refused("sorted has 7 elements, but needs 8", [&] { sort(on, counted(x, one), at(10, 7)); });
  is_refused("values has 7", [&] { sort_pairs(on, x, at(32, 7), a, b); });
  is_refused("y has 7", [&] { exclusive_scan(on, x, at(10, 7)); });
  is_refused("kept has 7", [&] { compact(on, x, a, at(20, 7), one); });
  is_refused("count has 0", [&] { compact(on, x, a, b, {}); });
  is_refused("lengths has 7", [&] { run_length_encode(on, x, a, at(20, 7), one); });
  is_refused("counts has 8", [&] { histogram_even(on, x, {9, 0, 9}, a); });
  is_refused("the result has 0", [&] { reduce_max(on, x, {}); });
  is_refused("the resident count has 0", [&] { reduce_min(on, counted(x, {}), one); });
  on.synchronize();
  CHECK(context().download(memory) == before);
}

TEST_CASE("arguments outside their range are refused by name") {
  const Context& on = context();
  const Words x{1, 4};
  const auto is_refused = [](const char* why, const auto& call) {
    CHECK_THAT(refusal(call), mentions(why));
  };
  is_refused("key 1 does not fit in 2 bits", [&] { sort(on, x, 2); });
  is_refused("key 0 does not fit in 0 bits", [&] { sort(on, Records{{1, 0}}, 0); });
  is_refused("key_bits is 33", [&] { sort_pairs(on, x, x, 33); });
  is_refused("only u32 keys", [&] { sort(on, Floats{1}, 8); });
  is_refused("mask[1] is 4", [&] { compact(on, x, x); });
  is_refused("mask has 1 elements", [&] { compact(on, x, Words{1}); });
  is_refused("there are 0 bins", [&] { histogram(on, x, 0); });
  is_refused("there are 257 bins", [&] { histogram_even(on, x, {257, 0, 9}); });
  is_refused("must be below", [&] { histogram_even(on, Floats{1}, {1, -0.0F, 1e-40F}); });
  is_refused("must be finite", [&] { histogram_even(on, Floats{1}, {1, 0, kInfinity}); });
  is_refused("no comparison 7", [&] { predicate_mask(on, x, {static_cast<Comparison>(7), 0}); });

  auto word = on.allocate<Word>(4);
  Stream stream = on.create_stream();
  const auto huge = [&](int bits) { return View<Word>(word.data(), (std::size_t{1} << bits) + 1); };
  is_refused("the limit is 2^32 - 1", [&] { sort(stream, huge(32), huge(32)); });
  is_refused("the limit is 2^37", [&] { reduce_sum(stream, huge(37), word); });
  const View<Record<Word>> skewed(reinterpret_cast<Record<Word>*>(word.data() + 1), 1);
  is_refused("not aligned to 8", [&] { argmin_by_key(stream, skewed, skewed); });
  const auto foreign = Context(Backend::Cpu).allocate<Word>(1);
  is_refused("another context's", [&] { reduce_sum(stream, foreign, word); });
}

}  // namespace
}  // namespace myelin
