// Holds a project's own functions to myelin's oracles, on inputs that RapidCheck draws and shrinks.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#endif

#include <algorithm>

#include <myelin/oracle.hpp>
#include <myelin/testing/catch2.hpp>
#include <myelin/testing/rapidcheck.hpp>

namespace {

using namespace myelin;

std::vector<std::int32_t> my_sort(std::vector<std::int32_t> keys) {
  std::ranges::sort(keys);
  return keys;
}

std::int32_t my_best_walker(const std::vector<std::int32_t>& scores) {
  return static_cast<std::int32_t>(std::ranges::min_element(scores) - scores.begin());
}

TEST_CASE("my_sort has the oracle's bits") {
  const std::vector<std::int32_t> keys{3, -1, 2, -1};
  CHECK_THAT(my_sort(keys), testing::has_bits_of(oracle::sort(std::span(keys))));
}

TEST_CASE("my_best_walker agrees with sat_best on all its edge cases") {
  const verify::Op op = verify::OpList::built_in().at("sat_best");
  CHECK(rc::check([&] {
    const verify::Values arguments = *testing::arguments_of(op);
    RC_ASSERT(my_best_walker(arguments["scores"].values<std::int32_t>()) ==
              op.oracle(arguments)["walker"].values<std::int32_t>()[0]);
  }));
}

}  // namespace
