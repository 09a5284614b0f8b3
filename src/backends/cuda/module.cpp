// The module's entry point, and the probe behind it.
#include "runtime/module.hpp"

#include "backends/cuda/device.hpp"
#include "cu/primitives/launch.hpp"
#include "cu/routing/launch.hpp"
#include "cu/sat/launch.hpp"
#include "cu/similarity/launch.hpp"
#include "cu/spiking/launch.hpp"
#include "cu/ternary/launch.hpp"
#include "cu/transformer/launch.hpp"

namespace myelin::cuda {
namespace {

struct Family {
  const char* name;
  cu::KernelList (*kernels)();
};

constexpr Family kFamilies[] = {{"ternary", cu::ternary_kernels},
                                {"similarity", cu::similarity_kernels},
                                {"routing", cu::routing_kernels},
                                {"spiking", cu::spiking_kernels},
                                {"sat", cu::sat_kernels},
                                {"primitives", cu::primitives_kernels},
                                {"transformer", cu::transformer_kernels}};

/// Loading every kernel now means that no later call has to, which could wait for the device.
FamilyState load(const Family& family, Facts& facts) {
  for (const cu::Kernel& kernel : family.kernels()) {
    cudaFuncAttributes attributes{};
    if (const auto error = cudaFuncGetAttributes(&attributes, kernel.function);
        error != cudaSuccess) {
      facts.detail = kernel.name + ": " + take_error(error);
      return FamilyState::Failed;
    }
  }
  return FamilyState::Loaded;
}

bool find_device(int ordinal, Facts& facts) {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  facts.runtime_started = error == cudaSuccess || error == cudaErrorNoDevice;
  facts.device_present = error == cudaSuccess && ordinal < count;
  if (error != cudaSuccess) {
    int driver = 0;
    facts.detail = take_error(error);
    // The runtime's own words for a missing driver speak of an old one.
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0) {
      facts.detail = "no NVIDIA driver is installed";
    }
  } else if (!facts.device_present) {
    facts.detail =
        "device " + std::to_string(ordinal) + " was asked for, of " + std::to_string(count);
  }
  return facts.device_present;
}

void probe(int ordinal, detail::Probe& result) {
  Facts& facts = result.facts;
  facts.kernels_compiled = true;
  for (const Family& family : kFamilies) facts.families[family.name] = FamilyState::Untried;
  if (!find_device(ordinal, facts)) return;

  cudaDeviceProp properties{};
  if (const auto error = cudaGetDeviceProperties(&properties, ordinal); error != cudaSuccess) {
    facts.detail = take_error(error);
    return;
  }
  const ComputeCapability capability{properties.major, properties.minor};
  facts.compute_capability = capability;
  if (capability < kComputeCapabilityFloor) return;

  const DeviceScope scope(ordinal);
  for (const Family& family : kFamilies) facts.families[family.name] = load(family, facts);
  const Backend backend = linked_simulator() != nullptr ? Backend::Sim : Backend::Cuda;
  result.device = open_device(ordinal, {backend, properties.name, properties.totalGlobalMem,
                                        static_cast<std::size_t>(properties.multiProcessorCount)});
}

std::vector<detail::KernelName> kernel_names() {
  std::vector<detail::KernelName> names;
  for (const Family& family : kFamilies) {
    for (const cu::Kernel& kernel : family.kernels()) names.push_back({family.name, kernel.name});
  }
  return names;
}

}  // namespace
}  // namespace myelin::cuda

const myelin::detail::Module* myelin_backend_module() {
  static constexpr myelin::detail::Module kModule{MYELIN_VERSION, myelin::cuda::probe,
                                                  myelin::cuda::kernel_names};
  return &kModule;
}
