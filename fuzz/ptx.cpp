// PTX: a module is refused as Unsupported, or it loads and each of its kernels decodes.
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
