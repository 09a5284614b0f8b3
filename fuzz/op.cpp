// Fuzzes any op in the list. libFuzzer leaves options with two dashes to the harness:
//   --op=NAME         the op
//   --replay-of=FILE  prints the replay file for the input in FILE, and runs nothing
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

#include <myelin/verify/fuzz.hpp>

#include "backends.hpp"
#include "harness.hpp"
#include "verify/runs.hpp"

namespace {

using namespace myelin;

const verify::OpFuzzer* fuzzer = nullptr;

std::string option(std::span<char*> words, std::string_view prefix) {
  for (const std::string_view word : words) {
    if (word.starts_with(prefix)) return std::string(word.substr(prefix.size()));
  }
  return {};
}

std::vector<Context> backends_for(const verify::Op& op) {
  std::vector<Context> contexts = fuzz::open_backends();
  try {
    const Context webgpu(Backend::WebGpu);
    if (verify::has_op(webgpu, op)) contexts.push_back(webgpu);
  } catch (const Error& error) {
    std::cerr << "NOTE: no WGSL is fuzzed: " << error.what() << '\n';
  }
  return contexts;
}

void print_replay(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::invalid_argument("cannot read " + path);
  const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
  std::cout << verify::encode_replay(fuzzer->replay_of(bytes));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter): libFuzzer's.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::span words(*argv, static_cast<std::size_t>(*argc));
  try {
    const verify::Op op = verify::OpList::built_in().at(option(words, "--op="));
    fuzzer = new verify::OpFuzzer(backends_for(op), op);
    const std::string input = option(words, "--replay-of=");
    if (input.empty()) return 0;
    print_replay(input);
  } catch (const std::invalid_argument& error) {
    std::cerr << "fuzz_op --op=NAME: " << error.what() << '\n';
    std::exit(2);
  }
  std::exit(0);
}

void myelin::fuzz::fuzz_one(std::string_view input) {
  (*fuzzer)(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
}
