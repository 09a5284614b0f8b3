// RapidCheck under Catch2. RC_PARAMS overrides the seed and the number of runs.
#pragma once

#include <functional>
#include <string>

#include <myelin/verify/choices.hpp>

namespace myelin::props {

/// Gives the empty string if the law holds for what it draws, and else what is wrong.
using Law = std::function<std::string(verify::Choices&)>;

/// Feeds the law from RapidCheck, and fails the test with a shrunken counter-example.
void holds(const std::string& name, const Law& law);

/// RapidCheck's report of a counter-example, or the empty string if it finds none.
std::string counter_example(const std::string& name, const Law& law);

}  // namespace myelin::props
