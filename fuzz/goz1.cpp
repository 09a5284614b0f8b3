#include "formats/goz1.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(formats::Source source) {
  formats::parse_goz1(source);
  exercise_weights(source);
}
