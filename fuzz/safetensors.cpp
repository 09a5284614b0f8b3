#include "formats/safetensors.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(formats::Source source) {
  formats::parse_safetensors(source);
  exercise_weights(source);
}
