// Fuzzing an op with libFuzzer. Link myelin::verify into a program built with -fsanitize=fuzzer:
//
//   extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
//     static const myelin::verify::OpFuzzer fuzzer(myelin::Context(myelin::Backend::Sim), my_op());
//     return fuzzer(data, size);
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <myelin/verify/check.hpp>

namespace myelin::verify {

/// Draws an op's arguments from a fuzzer's bytes, and checks them as verify::check does. On the sim
/// backend, the PTX instructions that ran are libFuzzer's coverage. For one thread at a time.
class OpFuzzer {
 public:
  OpFuzzer(const Context& context, Op op);
  /// Checks each input on all of these backends.
  OpFuzzer(std::vector<Context> contexts, Op op);

  /// Returns 0 if the op passes. Otherwise it shrinks the input, writes OP-HASH.replay.json in the
  /// current folder, prints the report on standard error and aborts, as libFuzzer expects.
  int operator()(const std::uint8_t* data, std::size_t size) const;

  /// The arguments and seed that these bytes stand for, without running anything: for an input
  /// that crashes. The same bytes may stand for others in another release.
  Replay replay_of(std::span<const std::uint8_t> bytes) const;

 private:
  std::vector<Context> contexts_;
  Op op_;
};

}  // namespace myelin::verify
