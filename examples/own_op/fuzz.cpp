#include <myelin/verify/fuzz.hpp>

#include "row_sum_op.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const myelin::verify::OpFuzzer fuzzer(myelin::Context(myelin::Backend::Sim),
                                               example::row_sum_op());
  return fuzzer(data, size);
}
