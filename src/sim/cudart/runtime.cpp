#include "sim/cudart/runtime.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <new>

#include "sim/checks/races.hpp"
#include "sim/cudart/settings.hpp"
#include "sim/ptx/syntax.hpp"

namespace myelin::sim::cudart {
namespace {

/// So many seeds in a row give every device.
constexpr std::uint64_t kDevices = 12;

std::uint64_t seed_of_environment(Reports& reports) {
  const std::string text = setting(kSeedVariable);
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (!text.empty() && (error != std::errc() || *end != '\0'))
    reports.add({Report::Kind::Unsupported, std::string(kSeedVariable) + " is not a whole number"});
  return seed;
}

Config machine_for(Config config, Runtime::Stands stands) {
  config.checks = setting(kNoChecksVariable) != "1";
  if (stands == Runtime::Stands::ForOneSeed) return config;
  for (std::uint64_t seed = 0; seed < kDevices; ++seed) {
    const Config other = Config::from_seed(seed);
    config.multiprocessors = std::max(config.multiprocessors, other.multiprocessors);
    config.shared_bytes_per_block =
        std::max(config.shared_bytes_per_block, other.shared_bytes_per_block);
  }
  return config;
}

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Runtime::Runtime(Stands stands)
    : device(Config::from_seed(seed_of_environment(reports))),
      machine(machine_for(device, stands), reports) {
  if (!machine.config().checks) return;
  race_detector_ = make_race_detector(reports);
  machine.add_observer(*race_detector_);
}

Module& Runtime::module_of(Binary& binary) {
  if (binary.module != nullptr) return *binary.module;
  require(binary.wrapper != nullptr, cudaErrorInvalidResourceHandle);
  binary.module = &machine.load(ptx::ptx_of_fat_binary(binary.wrapper));
  for (const auto& [name, host_pointer] : binary.managed) {
    const std::optional<Allocation> found = machine.find_variable(*binary.module, name);
    if (!found) throw ptx::Unsupported("the PTX has no variable " + name);
    *host_pointer = found->address;
    registry().variables.insert_or_assign(found->address, Symbol{&binary, name});
  }
  return *binary.module;
}

Loaded Runtime::load(const void* host_function) {
  const auto found = registry().functions.find(host_function);
  require(found != registry().functions.end(), cudaErrorInvalidDeviceFunction);
  Function& function = found->second;
  Kernel* kernel = machine.find_kernel(module_of(*function.binary), function.name);
  if (kernel == nullptr) throw ptx::Unsupported("the PTX has no kernel " + function.name);
  return {function, *kernel, machine.facts(*kernel)};
}

Allocation Runtime::variable(const void* symbol) {
  const auto entry = registry().variables.find(symbol);
  require(entry != registry().variables.end(), cudaErrorInvalidSymbol);
  const auto found = machine.find_variable(module_of(*entry->second.binary), entry->second.name);
  if (!found) throw Refusal{cudaErrorInvalidSymbol};
  return *found;
}

void Runtime::refuse(Report report, cudaError_t code) {
  reports.add(std::move(report));
  throw Refusal{code};
}

namespace {

cudaError_t run(const char* name, cudaStream_t stream, const std::function<void(Runtime&)>& body) {
  const auto guard = lock();
  Runtime& state = runtime();
  cudaError_t code = cudaSuccess;
  try {
    body(state);
  } catch (const Refusal& refusal) {
    code = refusal.code;
  } catch (const std::bad_alloc&) {
    code = cudaErrorMemoryAllocation;
  } catch (const ptx::Unsupported& error) {
    state.reports.add({Report::Kind::Unsupported, error.what()});
    code = cudaErrorNoKernelImageForDevice;
  } catch (const std::exception& error) {
    state.reports.add({Report::Kind::Unsupported, error.what(), {{name}}});
    code = cudaErrorUnknown;
  }
  for (const Report& report : state.reports.take()) state.on_report(report, stream);
  return remember(code);
}

}  // namespace

cudaError_t call(const char* name, cudaStream_t stream, const std::function<void(Runtime&)>& body) {
  return run(name, stream != nullptr ? stream : cudaStreamLegacy, body);
}

cudaError_t call(const char* name, const std::function<void(Runtime&)>& body) {
  return run(name, nullptr, body);
}

void unsupported(const std::string& what) {
  runtime().refuse({Report::Kind::Unsupported, "the simulator does not model " + what},
                   cudaErrorNotSupported);
}

/// Called by each entry point that is not modelled.
int unsupported_call(const char* name) {
  return call(name, [&](Runtime& /*runtime*/) { unsupported(name); });
}

}  // namespace myelin::sim::cudart
