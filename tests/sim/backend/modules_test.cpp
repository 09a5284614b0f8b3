// Three CUDA runtimes in one process: the program's own libcudart, cuda.so's and sim.so's.
// Each case needs a process of its own.
#include <cuda_runtime_api.h>

#include <myelin/ternary.hpp>

#include "support/catch.hpp"

namespace myelin {
namespace {

bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count != 0;
}

void use(const Context& context) {
  CHECK(pack_binary(context, std::vector<std::uint8_t>{1, 0, 1, 1}) ==
        std::vector<std::uint32_t>{0xD});
}

void use_simulator() {
  const Context context(Backend::Sim);
  CHECK(context.backend() == Backend::Sim);
  CHECK(context.capabilities().device_name == "myelin simulator");
  use(context);
}

void use_hardware() {
  const Context context;
  const Facts facts = context.capabilities().facts.value_or(Facts());
  CHECK(facts.kernels_compiled);
  CHECK(facts.device_present == has_gpu());
  CHECK(context.capabilities().device_name != "myelin simulator");
  use(context);
}

TEST_CASE("sim.so, then cuda.so", "[sim_first]") {
  use_simulator();
  use_hardware();
  use_simulator();
}

TEST_CASE("cuda.so, then sim.so", "[cuda_first]") {
  use_hardware();
  use_simulator();
  use_hardware();
}

}  // namespace
}  // namespace myelin
