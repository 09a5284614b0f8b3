#include <dlfcn.h>

#include "backends/cuda/device.hpp"

namespace myelin::cuda {
namespace {

/// cudaSetDevice makes a context on its card, so going back with it would take memory on card 0
/// from a process that only uses another. The driver's own calls can also go back to none.
struct DriverContexts {
  DriverContexts() {
    if (linked_simulator() != nullptr) return;
    void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return;
    get = reinterpret_cast<decltype(get)>(dlsym(driver, "cuCtxGetCurrent"));
    set = reinterpret_cast<decltype(set)>(dlsym(driver, "cuCtxSetCurrent"));
  }

  int (*get)(void**) = nullptr;
  int (*set)(void*) = nullptr;
};

/// The runtime must have started, since that loads the driver.
const DriverContexts& contexts() {
  static const DriverContexts found;
  return found;
}

}  // namespace

// A failure to switch shows in the call that the scope was made for.
DeviceScope::DeviceScope(int ordinal) {
  int current = 0;
  cudaGetDevice(&current);
  if (contexts().get == nullptr || contexts().get(&previous_) != 0) return;
  // Card 0 is what a thread without a context would get anyway, so it may stay.
  has_switched_ = current != ordinal || (previous_ == nullptr && ordinal != 0);
  if (has_switched_) cudaSetDevice(ordinal);
}

DeviceScope::~DeviceScope() {
  if (has_switched_) contexts().set(previous_);
}

}  // namespace myelin::cuda
