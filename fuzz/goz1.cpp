#include "formats/goz1.hpp"

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  formats::parse_goz1(source);
  exercise_weights(source);
}
