// The entry points that describe the device and its kernels.
#include <algorithm>

#include "sim/cudart/launch.hpp"
#include "sim/cudart/transfer.hpp"

namespace myelin::sim::cudart {
namespace {

constexpr int kArchitecture = 80;
constexpr int kRegisters = 65536;
/// PTX has any number of registers. So few never limit a launch.
constexpr int kRegistersPerThread = kRegisters / kThreadsPerMultiprocessor;
/// Nominal, for programs that divide by them.
constexpr int kClockKilohertz = 1'000'000;
constexpr int kMemoryBusBits = 256;
constexpr int kCacheBytes = 4 << 20;

void store(int (&result)[3], Dim3 size) {
  result[0] = static_cast<int>(size.x);
  result[1] = static_cast<int>(size.y);
  result[2] = static_cast<int>(size.z);
}

cudaDeviceProp properties_of(const Config& device) {
  cudaDeviceProp it{};
  std::ranges::copy(std::string_view("myelin simulator"), it.name);
  it.major = kArchitecture / 10;
  it.minor = kArchitecture % 10;
  it.multiProcessorCount = static_cast<int>(device.multiprocessors);
  it.warpSize = kWarpSize;
  it.maxThreadsPerBlock = kMostBlockThreads;
  it.maxThreadsPerMultiProcessor = kThreadsPerMultiprocessor;
  it.maxBlocksPerMultiProcessor = kBlocksPerMultiprocessor;
  store(it.maxThreadsDim, kLargestBlock);
  store(it.maxGridSize, kLargestGrid);
  it.regsPerBlock = it.regsPerMultiprocessor = kRegisters;
  it.sharedMemPerBlock = kSharedBytesWithoutOptIn;
  it.sharedMemPerBlockOptin = device.shared_bytes_per_block;
  it.sharedMemPerMultiprocessor = device.shared_bytes_per_block + kReservedSharedBytes;
  it.reservedSharedMemPerBlock = kReservedSharedBytes;
  it.totalGlobalMem = device.memory_bytes;
  it.totalConstMem = 64 << 10;
  it.memoryBusWidth = kMemoryBusBits;
  it.l2CacheSize = kCacheBytes;
  it.unifiedAddressing = it.canMapHostMemory = it.managedMemory = it.concurrentManagedAccess = 1;
  it.concurrentKernels = it.asyncEngineCount = it.cooperativeLaunch = it.memoryPoolsSupported = 1;
  return it;
}

std::size_t attribute_of(const cudaDeviceProp& it, cudaDeviceAttr attribute) {
  const std::pair<cudaDeviceAttr, std::size_t> values[] = {
      {cudaDevAttrComputeCapabilityMajor, it.major},
      {cudaDevAttrComputeCapabilityMinor, it.minor},
      {cudaDevAttrMultiProcessorCount, it.multiProcessorCount},
      {cudaDevAttrWarpSize, it.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, it.maxThreadsPerBlock},
      {cudaDevAttrMaxThreadsPerMultiProcessor, it.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, it.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxBlockDimX, kLargestBlock.x},
      {cudaDevAttrMaxBlockDimY, kLargestBlock.y},
      {cudaDevAttrMaxBlockDimZ, kLargestBlock.z},
      {cudaDevAttrMaxGridDimX, kLargestGrid.x},
      {cudaDevAttrMaxGridDimY, kLargestGrid.y},
      {cudaDevAttrMaxGridDimZ, kLargestGrid.z},
      {cudaDevAttrMaxRegistersPerBlock, it.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, it.regsPerMultiprocessor},
      {cudaDevAttrMaxSharedMemoryPerBlock, it.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, it.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, it.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, it.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, it.totalConstMem},
      {cudaDevAttrGlobalMemoryBusWidth, it.memoryBusWidth},
      {cudaDevAttrL2CacheSize, it.l2CacheSize},
      {cudaDevAttrClockRate, kClockKilohertz},
      {cudaDevAttrMemoryClockRate, kClockKilohertz},
      {cudaDevAttrUnifiedAddressing, it.unifiedAddressing},
      {cudaDevAttrCanMapHostMemory, it.canMapHostMemory},
      {cudaDevAttrManagedMemory, it.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, it.concurrentManagedAccess},
      {cudaDevAttrPageableMemoryAccess, it.pageableMemoryAccess},
      {cudaDevAttrConcurrentKernels, it.concurrentKernels},
      {cudaDevAttrAsyncEngineCount, it.asyncEngineCount},
      {cudaDevAttrCooperativeLaunch, it.cooperativeLaunch},
      {cudaDevAttrMemoryPoolsSupported, it.memoryPoolsSupported},
      {cudaDevAttrIntegrated, it.integrated},
      {cudaDevAttrEccEnabled, it.ECCEnabled},
      {cudaDevAttrComputeMode, cudaComputeModeDefault}};
  for (const auto& [name, value] : values) {
    if (name == attribute) return value;
  }
  unsupported("device attribute " + std::to_string(attribute));
}

cudaError_t device_call(const char* name, int ordinal, const std::function<void(Runtime&)>& body) {
  return call(name, [&](Runtime& runtime) {
    require(ordinal == 0, cudaErrorInvalidDevice);
    body(runtime);
  });
}

cudaError_t answer(const char* name, int* result, int value) {
  return call(name, [&](Runtime& /*runtime*/) { put(result, value); });
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return answer(__func__, count, 1); }
cudaError_t cudaGetDevice(int* ordinal) { return answer(__func__, ordinal, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(__func__, version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaSetDevice(int ordinal) {
  return remember(ordinal == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int ordinal) {
  return device_call(__func__, ordinal,
                     [&](Runtime& runtime) { put(result, properties_of(runtime.device)); });
}

cudaError_t cudaDeviceGetAttribute(int* result, cudaDeviceAttr attribute, int ordinal) {
  return device_call(__func__, ordinal, [&](Runtime& runtime) {
    put(result, attribute_of(properties_of(runtime.device), attribute));
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* priority : {least, greatest}) {
    if (priority != nullptr) *priority = 0;
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, [](Runtime& runtime) { runtime.streams.synchronize(); });
}

cudaError_t cudaDeviceReset() {
  return call(__func__, [](Runtime& runtime) {
    runtime.streams.finish();
    for (const Allocation& live : runtime.machine.live_allocations())
      release(runtime, "cudaDeviceReset", live.address);
  });
}

// Hints, which change no result.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*cache*/) { return cudaSuccess; }
cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*cache*/) {
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* result, const void* function) {
  return call(__func__, [&](Runtime& runtime) {
    const Loaded loaded = runtime.load(function);
    put(result, cudaFuncAttributes{});
    result->sharedSizeBytes = loaded.facts.static_shared_bytes;
    result->localSizeBytes = loaded.facts.local_bytes;
    result->maxThreadsPerBlock = static_cast<int>(most_threads(loaded.facts));
    result->maxDynamicSharedSizeBytes =
        static_cast<int>(most_dynamic_shared_bytes(runtime, loaded));
    result->numRegs = kRegistersPerThread;
    result->ptxVersion = result->binaryVersion = kArchitecture;
    result->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call(__func__, [&](Runtime& runtime) {
    const Loaded loaded = runtime.load(function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      unsupported("function attribute " + std::to_string(attribute));
    require(value >= 0);
    const std::size_t bytes = loaded.facts.static_shared_bytes + static_cast<std::size_t>(value);
    if (const std::size_t most = runtime.device.shared_bytes_per_block; bytes > most) {
      runtime.refuse({Report::Kind::LaunchLimit,
                      "the kernel opts in to " + std::to_string(bytes) +
                          " bytes of shared memory, but the limit is " + std::to_string(most),
                      {{loaded.facts.name}}},
                     cudaErrorInvalidValue);
    }
    loaded.function.most_dynamic_shared_bytes = value;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, std::size_t shared_bytes) {
  return call(__func__, [&](Runtime& runtime) {
    require(threads > 0);
    put(blocks, resident_blocks(runtime, runtime.load(function), threads, shared_bytes));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

}  // extern "C"
}  // namespace myelin::sim::cudart
