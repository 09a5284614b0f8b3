// The CUDA runtime's rules, as a program sees them. Usage: calls CASE. It exits 9 if a call
// returns what it should not, and test_sim.py says what each case must make the simulator report.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

void expect(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "calls.cu:%d does not hold\n", line);
  std::exit(9);
}
#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == cudaSuccess)

__device__ int device_value = 3;
__managed__ int managed_value = 4;

__global__ void add(int* sum, int value) { *sum += value; }
__global__ void add_variables() { managed_value += device_value; }
__global__ void sine(float* value) { *value = __sinf(*value); }

/// An integer on the device, 0 at first.
struct Sum {
  Sum() {
    OK(cudaMalloc(&address, sizeof(int)));
    OK(cudaMemset(address, 0, sizeof(int)));
    OK(cudaDeviceSynchronize());
  }
  Sum(const Sum&) = delete;
  Sum& operator=(const Sum&) = delete;
  ~Sum() { cudaFree(address); }

  void increase(cudaStream_t stream, int value = 1) const {
    add<<<1, 1, 0, stream>>>(address, value);
  }
  int read() const {
    int value = 0;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

  int* address = nullptr;
};

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreate(&event));
  OK(cudaEventRecord(event, first));
  OK(cudaStreamWaitEvent(second, event));
  OK(cudaEventDestroy(event));
}

void beside_default_stream(unsigned flags) {
  const Sum sum;
  sum.increase(nullptr);
  sum.increase(new_stream(flags));
  sum.increase(nullptr);
  EXPECT(sum.read() == 3);
}

void per_thread_stream() {
  const Sum sum;
  sum.increase(nullptr);
  sum.increase(new_stream(cudaStreamDefault));
}

void ordered_streams() {
  // Freed after main, which is no leak.
  static const Sum sum;
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  sum.increase(first);
  order(first, second);
  sum.increase(second);
  OK(cudaStreamSynchronize(second));
  sum.increase(first);
  EXPECT(sum.read() == 3);
}

void destroyed_stream() {
  const Sum sum;
  cudaStream_t first = new_stream();
  sum.increase(first);
  OK(cudaStreamDestroy(first));
  EXPECT(cudaStreamSynchronize(first) == cudaErrorInvalidResourceHandle);
  sum.increase(new_stream());
}

void forked_graph(bool branches_share) {
  const Sum left;
  const Sum right;
  cudaStream_t origin = new_stream();
  cudaStream_t branch = new_stream();
  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  right.increase(origin, 1);
  order(origin, branch);
  right.increase(branch, 10);
  (branches_share ? right : left).increase(origin, 100);
  order(branch, origin);
  right.increase(origin, 1000);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  OK(cudaStreamEndCapture(origin, &graph));
  OK(cudaGraphInstantiate(&replay, graph, 0));
  OK(cudaGraphDestroy(graph));
  EXPECT(right.read() == 0);
  OK(cudaGraphLaunch(replay, origin));
  OK(cudaGraphLaunch(replay, origin));
  EXPECT(left.read() + right.read() == 2222);
}

void spoiled_captures() {
  const Sum sum;
  cudaStream_t stream = new_stream();
  cudaStream_t other = new_stream();
  cudaGraph_t graph = nullptr;
  void* memory = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaMalloc(&memory, 4) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaStreamSynchronize(other) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  OK(cudaMalloc(&memory, 4));
  order(stream, other);
  sum.increase(other);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureUnjoined);
  OK(cudaFree(memory));
}

void variables() {
  const int five = 5;
  EXPECT(managed_value == 4);
  add_variables<<<1, 1>>>();
  OK(cudaMemcpyToSymbol(device_value, &five, sizeof five));
  add_variables<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  EXPECT(managed_value == 12);
  EXPECT(cudaMemcpyToSymbol(device_value, &five, sizeof five, 1) == cudaErrorInvalidValue);
}

cudaMemoryType type_of(const void* address) {
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, address));
  return attributes.type;
}

void memory() {
  cudaStream_t stream = new_stream();
  int* pinned = nullptr;
  int* rows = nullptr;
  int* ordered = nullptr;
  std::size_t pitch = 0;
  const int values[] = {1, 2, 3, 4};
  OK(cudaMallocHost(&pinned, sizeof values));
  OK(cudaMallocPitch(&rows, &pitch, 8, 2));
  OK(cudaMallocAsync(&ordered, 4, stream));
  EXPECT(type_of(pinned) == cudaMemoryTypeHost && type_of(rows) == cudaMemoryTypeDevice);
  EXPECT(type_of(values) == cudaMemoryTypeUnregistered);
  EXPECT(cudaMemcpy(&pitch, values, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);

  OK(cudaMemcpy2D(rows, pitch, values, 8, 8, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpyAsync(ordered, reinterpret_cast<char*>(rows) + pitch, 4, cudaMemcpyDefault, stream));
  add<<<1, 1, 0, stream>>>(ordered, 10);
  OK(cudaMemcpyAsync(pinned, ordered, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaFreeAsync(ordered, stream));
  OK(cudaStreamSynchronize(stream));
  EXPECT(*pinned == 13);
  OK(cudaFreeHost(pinned));
  OK(cudaDeviceReset());
}

void launches() {
  const Sum sum;
  int* address = sum.address;
  int one = 1;
  void* arguments[] = {static_cast<void*>(&address), &one};
  OK(cudaLaunchKernel(add, 1, 1, arguments));
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{1, 1, 0, nullptr, &cooperative, 1};
  OK(cudaLaunchKernelEx(&config, add, address, 10));
  EXPECT(sum.read() == 11);

  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  EXPECT(blocks == 8);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 40 << 10));
  EXPECT(blocks == 2);
}

void limits() {
  const Sum sum;
  add<<<dim3(1, 65536), 1>>>(sum.address, 1);
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  OK(cudaGetLastError());
  add<<<1, dim3(32, 33)>>>(sum.address, 1);
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  add<<<1, 1, 50000>>>(sum.address, 1);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  add<<<1, 1, 50000>>>(sum.address, 1);
  int* address = sum.address;
  int one = 1;
  void* arguments[] = {static_cast<void*>(&address), &one};
  EXPECT(cudaLaunchCooperativeKernel(add, 9, 1024, arguments) ==
         cudaErrorCooperativeLaunchTooLarge);
  EXPECT(sum.read() == 1);
}

void fault() {
  const Sum sum;
  add<<<1, 1>>>(sum.address + 1, 1);
  OK(cudaGetLastError());
  EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}

void leak() {
  void* memory = nullptr;
  OK(cudaMalloc(&memory, 100));
}

void unsupported_call() {
  cudaIpcMemHandle_t handle;
  EXPECT(cudaIpcGetMemHandle(&handle, nullptr) == cudaErrorNotSupported);
}

void inexact() {
  const Sum sum;
  sine<<<1, 1>>>(reinterpret_cast<float*>(sum.address));
}

void device() {
  cudaDeviceProp properties{};
  OK(cudaGetDeviceProperties(&properties, 0));
  std::printf("%d %zu\n", properties.multiProcessorCount, properties.sharedMemPerBlockOptin);
  std::exit(7);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> cases = {
      {"blocking", [] { beside_default_stream(cudaStreamDefault); }},
      {"non_blocking", [] { beside_default_stream(cudaStreamNonBlocking); }},
      {"per_thread_stream", per_thread_stream},
      {"ordered_streams", ordered_streams},
      {"destroyed_stream", destroyed_stream},
      {"graph", [] { forked_graph(false); }},
      {"racing_graph", [] { forked_graph(true); }},
      {"spoiled_captures", spoiled_captures},
      {"variables", variables},
      {"memory", memory},
      {"launches", launches},
      {"limits", limits},
      {"fault", fault},
      {"leak", leak},
      {"unsupported_call", unsupported_call},
      {"inexact", inexact},
      {"device", device}};
  EXPECT(argc > 1 && cases.count(argv[1]) == 1);
  cases.find(argv[1])->second();
}
