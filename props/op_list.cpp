#include <myelin/verify.hpp>

#include "props/property.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "verify/runs.hpp"

namespace myelin::props {
namespace {

TEST_CASE("every op gives its oracle's bits, and every oracle is inside its spec", "[ops]") {
  const auto list = verify::OpList::built_in();
  for (const verify::Op& op : list.ops()) {
    if (!test::is_under_test(op.family) || !verify::has_op(test::context(), op)) continue;
    holds(op.name, [&](verify::Choices& choices) {
      const verify::Values arguments = op.draw(choices);
      const auto fault = verify::check(test::context(), op, arguments);
      return fault ? verify::describe(arguments) + ": " + fault->message : "";
    });
  }
}

TEST_CASE("a false law gets a shrunken counter-example", "[ops]") {
  const std::string report = counter_example("planted", [](verify::Choices& choices) {
    const std::uint64_t value = choices.below(1024);
    return value >= 512 ? "too large: " + std::to_string(value) : "";
  });
  CHECK_THAT(report, test::mentions("too large") && test::mentions("shrink"));
}

}  // namespace
}  // namespace myelin::props
