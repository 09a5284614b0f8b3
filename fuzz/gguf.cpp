#include "formats/gguf.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(formats::Source source) {
  formats::parse_gguf(source);
  exercise_weights(source);
}
