#include "formats/ternary/bitnet_config.hpp"

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  require(!formats::parse_bitnet_config(source).origin.empty(), "a rule has an origin");
}
