// PTX: a module is refused as Unsupported, or it loads and each of its kernels decodes.
#include <random>

#include "harness.hpp"
#include "sim/machine/machine.hpp"
#include "sim/machine/module.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  sim::Config config = sim::Config::from_seed(0);
  config.memory_bytes = 1 << 20;
  sim::Reports reports;
  sim::Machine machine(config, reports);
  const auto module = unless_refused<sim::ptx::Unsupported>([&] { return &machine.load(input); });
  if (!module) return;
  for (const sim::ptx::Function& function : (*module)->syntax().functions) {
    sim::Kernel* kernel = machine.find_kernel(**module, function.name);
    if (kernel == nullptr) continue;
    const sim::KernelFacts& facts = machine.facts(*kernel);
    for (const auto& [offset, bytes] : facts.parameters) {
      require(offset <= facts.parameter_bytes && bytes <= facts.parameter_bytes - offset,
              "a parameter lies inside the parameters");
    }
  }
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer fixes the names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Most changes of bytes stop at the parser. Moving whole words about reaches the decoder.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(data, data + size);
  // A piece runs from one of these to the next: a modifier, an operand or a statement.
  const char* const kinds[] = {". ,;", " ,;", ",;", ";"};
  const char* ends = kinds[random() % std::size(kinds)];
  const auto piece = [&] {
    const std::size_t begin = std::min(text.find_first_of(ends, random() % size), size - 1);
    return std::pair(begin, std::min(text.find_first_of(ends, begin + 1), size) - begin);
  };
  const auto [from, copied] = piece();
  const auto [to, replaced] = piece();
  text.replace(to, random() % 4 == 0 ? 0 : replaced,
               text.substr(from, random() % 4 == 0 ? 0 : copied));
  return text.copy(reinterpret_cast<char*>(data), most);
}
// NOLINTEND(readability-identifier-naming)
