// The harness of a file format defines fuzz_file, which may refuse an input by FormatError.
#pragma once

#include "formats/source.hpp"
#include "harness.hpp"

namespace myelin::fuzz {

void fuzz_file(formats::Source source);

/// Loads the first few ternary tensors, and checks that each can be written and read again.
void exercise_weights(formats::Source source);

}  // namespace myelin::fuzz
