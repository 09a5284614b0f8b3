#include "props/property.hpp"

#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

#include <myelin/verify/harness.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::props {

std::string counter_example(const std::string& name, const Law& law) {
  // Seeded and quick, unless the caller has asked for something else.
  const char* backend = std::getenv("MYELIN_TEST_BACKEND");
  const bool simulated = backend != nullptr && std::string_view(backend) == "sim";
  setenv("RC_PARAMS", simulated ? "seed=1 max_success=40" : "seed=1 max_success=150", 0);
  constexpr std::size_t kChoices = 64;
  const auto script = rc::gen::container<std::vector<std::uint32_t>>(
      kChoices, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>()));

  rc::detail::TestMetadata metadata;
  metadata.id = metadata.description = name;
  const auto result = rc::detail::checkTestable(
      [&] {
        const std::vector<std::uint32_t> numbers = *script;
        verify::Choices choices({numbers.begin(), numbers.end()});
        if (const std::string problem = law(choices); !problem.empty()) RC_FAIL(problem);
      },
      metadata);
  if (result.is<rc::detail::SuccessResult>()) return "";
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  return text.str();
}

void holds(const std::string& name, const Law& law) {
  const std::string report = counter_example(name, law);
  INFO(name << ": " << report);
  CHECK(report.empty());
  // A call waits for its own stream alone, so it never hears of a race that it caused on another.
  CHECK_NOTHROW(verify::Harness(test::context(), {}).finish());
}

}  // namespace myelin::props
