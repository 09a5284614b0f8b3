// Each check of the spec takes the right answer, and refuses the wrong ones that kernels give.
#include <cmath>
#include <limits>

#include <myelin/oracle/primitives.hpp>
#include <myelin/spec/primitives.hpp>

#include "support/catch.hpp"

namespace myelin::spec {
namespace {

using Words = std::vector<std::uint32_t>;
using Integers = std::vector<std::int32_t>;
using Floats = std::vector<float>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("a sort must be stable, keep each key's bits and put NaNs last") {
  const Floats keys{0.0F, -kNan, -0.0F, -1};
  const Words places{0, 1, 2, 3};
  CHECK(!check_sort(keys, places, 32, Floats{-1, 0.0F, -0.0F, -kNan}, Words{3, 0, 2, 1}));
  CHECK(check_sort(keys, places, 32, Floats{-1, -0.0F, 0.0F, -kNan}, Words{3, 2, 0, 1}));
  CHECK(check_sort(keys, places, 32, Floats{-1, 0.0F, 0.0F, -kNan}, Words{3, 0, 2, 1}));
  CHECK(check_sort(keys, {}, 32, Floats{-kNan, -1, 0.0F, -0.0F}, {}));
  CHECK(check_sort(Words{1, 1}, Words{0, 1}, 32, Words{1, 1}, Words{1, 0}));
  CHECK(check_sort(Integers{-1, 1}, {}, 32, Integers{1, -1}, {}));
  CHECK(!check_sort(Words{1, 2}, {}, 1, Words{2, 1}, {}));
}

TEST_CASE("a float sum must be as good as one in pairs") {
  Floats x(1025, 1);
  x[0] = 0x1p24F;
  CHECK(!check_reduce_sum(x, oracle::reduce_sum<float>(x)));
  // Adding from the left loses every 1. The bound is 11 roundings of 2^24.
  CHECK(check_reduce_sum(x, 0x1p24F));
  CHECK(!check_reduce_sum(x, 0x1p24F + 1024 - 10));
  CHECK(check_reduce_sum(x, 0x1p24F + 1024 - 12));
  CHECK(check_inclusive_scan(x, Floats(x.size(), 0x1p24F)));
  CHECK(check_reduce_sum(Floats{1, 2}, kInfinity));
  CHECK(check_reduce_sum(Floats{kInfinity, -kInfinity}, kInfinity));
  CHECK(check_reduce_sum(Floats{kInfinity, 1}, kNan));
  CHECK(check_reduce_sum(Words{0xFFFFFFFF, 2}, 0xFFFFFFFFU));
  CHECK(check_inclusive_scan(Words{1, 2}, Words{0, 1}));
  CHECK(check_exclusive_scan(Words{1, 2}, Words{1, 3}));
}

TEST_CASE("selections are exact") {
  CHECK(check_reduce_min(Floats{0.0F, -0.0F}, 0.0F));
  CHECK(check_reduce_max(Floats{kNan, 1}, kNan));
  CHECK(check_reduce_max(Floats{1e-40F}, 1e-40F));
  CHECK(check_reduce_min(Integers{-1, 1}, 1));
  CHECK(check_argmin_by_key(Words{2, 2}, Words{9, 4}, 2U, 9));
  CHECK(check_argmin_by_key(Floats{-0.0F}, Words{4}, 0.0F, 4));
  CHECK(check_argmin_by_key(Floats{kNan}, Words{4}, kNan, 4));
  CHECK(check_predicate_mask(Floats{kNan}, Comparison::Greater, 1.0F, Words{1}));
  CHECK(check_predicate_mask(Floats{-0.0F}, Comparison::Less, 0.0F, Words{1}));
  CHECK(check_compact(Words{1, 2, 3}, Words{1, 0, 1}, Words{3, 1}));
  CHECK(check_compact(Words{1, 2, 3}, Words{1, 0, 1}, Words{1}));
  CHECK(check_run_length_encode(Words{4, 4}, Words{4, 4}, Words{1, 1}));
  CHECK(check_run_length_encode(Words{4, 4}, Words{4}, Words{1}));
}

TEST_CASE("bins are exact, however far apart the ends' exponents are") {
  CHECK(check_histogram(Integers{-1, 0, 2}, Words{2, 0}));
  CHECK(check_histogram_even(Words{0, 1, 2}, Words{0, 2}, Words{1, 2}));
  // The middle of this range lies a hair above 0.5, which doubles cannot see.
  const Floats range{1e-30F, 1};
  CHECK(oracle::histogram_even<float>(Floats{0.5F}, {2, range[0], range[1]}) == Words{1, 0});
  CHECK(!check_histogram_even(Floats{0.5F}, range, Words{1, 0}));
  CHECK(check_histogram_even(Floats{0.5F}, range, Words{0, 1}));
}

}  // namespace
}  // namespace myelin::spec
