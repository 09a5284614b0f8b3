#include "formats/gguf.hpp"

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  formats::parse_gguf(source);
  exercise_weights(source);
}
