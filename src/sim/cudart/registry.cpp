#include "sim/cudart/registry.hpp"

#include "sim/cudart/runtime.hpp"

namespace myelin::sim::cudart {
namespace {

struct CallConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
  CallConfiguration* below;
};

/// A stack, since the arguments of one <<<>>> call may make another. It is a plain pointer because
/// a thread's objects are destroyed before the program's, whose destructors may still launch.
thread_local CallConfiguration* top_configuration = nullptr;

Binary* binary_of(void** handle) { return reinterpret_cast<Binary*>(handle); }

}  // namespace

// Neither is ever destroyed: programs call the runtime from their own destructors.
std::unique_lock<std::mutex> lock() {
  static auto& mutex = *new std::mutex;
  return std::unique_lock(mutex);
}

Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const auto guard = lock();
  return reinterpret_cast<void**>(&registry().binaries.emplace_back(Binary{wrapper}));
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

void __cudaUnregisterFatBinary(void** handle) {
  const auto guard = lock();
  binary_of(handle)->wrapper = nullptr;
}

void __cudaRegisterFunction(void** handle, const char* host_function, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  const auto guard = lock();
  registry().functions.insert_or_assign(host_function, Function{{binary_of(handle), name}});
}

void __cudaRegisterVar(void** handle, char* host_variable, char* /*device_address*/,
                       const char* name, int /*is_extern*/, std::size_t /*bytes*/,
                       int /*is_constant*/, int /*is_global*/) {
  const auto guard = lock();
  registry().variables.insert_or_assign(host_variable, Symbol{binary_of(handle), name});
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*device_address*/,
                              const char* name, int /*is_extern*/, std::size_t /*bytes*/,
                              int /*is_constant*/, int /*is_global*/) {
  const auto guard = lock();
  binary_of(handle)->managed.push_back({name, host_pointer});
}

/// Host code calls this before it touches a __managed__ variable.
char __cudaInitModule(void** handle) {
  const auto load = [&](Runtime& runtime) { runtime.module_of(*binary_of(handle)); };
  return call(__func__, load) == cudaSuccess ? 1 : 0;
}

/// A kernel's handle is its host function.
cudaError_t __cudaGetKernel(void** kernel, const void* host_function) {
  *kernel = const_cast<void*>(host_function);
  return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  top_configuration = new CallConfiguration{grid, block, shared_bytes, stream, top_configuration};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  if (top_configuration == nullptr) return remember(cudaErrorMissingConfiguration);
  const CallConfiguration top = *top_configuration;
  delete top_configuration;
  top_configuration = top.below;
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  return cudaSuccess;
}

}  // extern "C"
}  // namespace myelin::sim::cudart
