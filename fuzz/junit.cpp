// The JUnit file from which the gate takes CTest's results: a test passes only if the file says so.
#include "gate/steps.hpp"
#include "harness.hpp"
#include "scratch_file.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  static const ScratchFile file;
  const auto results = unless_refused<std::invalid_argument>(
      [&] { return gate::read_test_results(file.holding(input)); });
  if (!results || input.find(" status=\"run\"") != input.npos) return;
  for (const auto& named : *results)
    require(named.second.status != gate::Status::Passed, "a test that did not run has not passed");
}
