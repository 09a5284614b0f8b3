#include "harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  myelin::fuzz::fuzz_one({reinterpret_cast<const char*>(data), size});
  return 0;
}
