// A harness defines fuzz_one. Refusing an input by FormatError is fine; any other exception, a
// failed require or a sanitizer's report is a finding.
#pragma once

#include "formats/source.hpp"

namespace myelin::fuzz {

void fuzz_one(formats::Source source);

void require(bool holds, const char* what);

/// Loads the first few ternary tensors, and checks that each can be written and read again.
void exercise_weights(formats::Source source);

}  // namespace myelin::fuzz
