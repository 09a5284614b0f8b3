// What the primitives promise beyond the oracle's bits. Each law is put to the backend.
#include <bit>
#include <numeric>

#include <myelin/primitives.hpp>
#include <myelin/verify.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin::props {
namespace {

using test::context;
using test::difference;
using verify::Choices;
using Word = std::uint32_t;
using Words = std::vector<Word>;
using Floats = std::vector<float>;

/// The bits of the items that the op's case draws, whatever their type.
template <class T>
std::vector<T> draw(Choices& choices, const char* op) {
  static const auto list = verify::OpList::built_in();
  const verify::Values drawn = list.at(op).draw(choices);
  std::vector<T> items(drawn["x"].size());
  std::ranges::copy(drawn["x"].bytes(), std::as_writable_bytes(std::span(items)).begin());
  return items;
}

/// Unlike floats, these tell one NaN from another.
Words bits_of(const Floats& x) {
  Words bits(x.size());
  std::ranges::transform(x, bits.begin(), [](float item) { return std::bit_cast<Word>(item); });
  return bits;
}

TEST_CASE("a sort moves each key's bits with its value, and twice is once",
          "[primitives][portable]") {
  holds("permutation", [](Choices& choices) {
    const auto keys = draw<float>(choices, "reduce_min");
    Words places(keys.size());
    std::iota(places.begin(), places.end(), 0);
    const Pairs<float> sorted = sort_pairs(context(), keys, places);
    Floats moved;
    for (const Word place : sorted.values) moved.push_back(keys.at(place));
    return difference(bits_of(moved), bits_of(sorted.keys)) +
           difference(bits_of(moved), bits_of(sort(context(), moved)));
  });
}

TEST_CASE("a prefix sum has the same bits in any array, in either scan", "[primitives][portable]") {
  holds("prefix", [](Choices& choices) {
    const auto x = draw<float>(choices, "inclusive_scan");
    Floats sums = inclusive_scan(context(), x);
    const auto head = std::span(x).first(choices.below(x.size() + 1));
    sums.insert(sums.begin(), 0);
    sums.resize(head.size());
    return difference(sums, exclusive_scan(context(), head));
  });
}

TEST_CASE("zeros after a float sum's terms change none of its bits", "[primitives][portable]") {
  holds("padding", [](Choices& choices) {
    auto x = draw<float>(choices, "reduce_sum");
    const Floats sum{reduce_sum(context(), x)};
    x.resize(x.size() + choices.below(2048), choices.pick({0.0F, -0.0F}));
    return difference(sum, {reduce_sum(context(), x)});
  });
}

TEST_CASE("opposite masks part the items, and a mask's sum is its count",
          "[primitives][portable]") {
  holds("partition", [](Choices& choices) {
    const auto x = draw<std::int32_t>(choices, "compact");
    const std::int32_t pivot = x.empty() ? 0 : x[choices.below(x.size())];
    const Words mask = predicate_mask(context(), x, {Comparison::Less, pivot});
    auto parted = compact(context(), x, mask);
    const Words count{static_cast<Word>(parted.size())};
    const auto rest =
        compact(context(), x, predicate_mask(context(), x, {Comparison::GreaterEqual, pivot}));
    parted.insert(parted.end(), rest.begin(), rest.end());
    std::vector<std::int32_t> due;
    for (const bool below : {true, false}) {
      std::ranges::copy_if(x, std::back_inserter(due),
                           [&](std::int32_t item) { return (item < pivot) == below; });
    }
    return difference(due, parted) + difference(count, {reduce_sum(context(), mask)});
  });
}

TEST_CASE("the runs of sorted values are their histogram, from min to max",
          "[primitives][portable]") {
  holds("histogram", [](Choices& choices) {
    auto x = draw<Word>(choices, "histogram");
    x.push_back(0);
    for (Word& item : x) item %= kMostHistogramBins;
    const Runs<Word> runs = run_length_encode(context(), sort(context(), x, 8));
    Words counts(kMostHistogramBins);
    for (std::size_t i = 0; i < runs.values.size(); ++i)
      counts.at(runs.values[i]) = runs.lengths[i];
    return difference(counts, histogram(context(), x, counts.size())) +
           difference(counts,
                      histogram_even(context(), x, {counts.size(), 0, kMostHistogramBins})) +
           difference(Words{runs.values.at(0), runs.values.back()},
                      {reduce_min(context(), x), reduce_max(context(), x)});
  });
}

}  // namespace
}  // namespace myelin::props
