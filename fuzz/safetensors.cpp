#include "formats/safetensors.hpp"

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  formats::parse_safetensors(source);
  exercise_weights(source);
}
