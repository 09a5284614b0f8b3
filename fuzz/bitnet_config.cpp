#include "formats/ternary/bitnet_config.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(formats::Source source) {
  require(!formats::parse_bitnet_config(source).origin.empty(), "a rule has an origin");
}
