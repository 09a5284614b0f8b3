// Ordinary CUDA, one feature a case.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

#include <cstdio>
#include <cstdlib>

#include "cases.cuh"
#include "device_array.cuh"

namespace {

__global__ void greet(double value) {
  if (threadIdx.x == 3) printf("thread %u says %s %.2f %lld\n", threadIdx.x, "hi", value, -5LL);
}

/// The test reads the text.
bool print() {
  greet<<<1, 8>>>(1.5);
  return succeeded(cudaGetLastError()) && succeeded(cudaDeviceSynchronize());
}

__host__ __device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void call_each(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x % 9); }

bool calls() {
  const DeviceArray<int> out(40);
  call_each<<<1, 40>>>(out.get());
  return out.starts_with(table(40, [](int i) { return fibonacci(i % 9); }));
}

/// Each round, each thread takes the value of the same thread of the next block.
__global__ void rotate_blocks(int* values, int rounds) {
  const auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int value = values[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = value;
    grid.sync();
  }
}

bool grid_barrier() {
  constexpr int kBlocks = 4;
  constexpr int kThreads = 64;
  const DeviceArray<int> values(counting(kBlocks * kThreads));
  int* data = values.get();
  int rounds = 3;
  void* arguments[] = {static_cast<void*>(&data), &rounds};
  return succeeded(cudaLaunchCooperativeKernel(rotate_blocks, kBlocks, kThreads, arguments)) &&
         values.starts_with(table(kBlocks * kThreads, [=](int i) {
           return (i + rounds * kThreads) % (kBlocks * kThreads);
         }));
}

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

/// Two streams that fork, work on a half each, and join.
class Diamond {
 public:
  Diamond() {
    cudaStreamCreateWithFlags(&main_, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&side_, cudaStreamNonBlocking);
    cudaEventCreate(&event_);
  }
  Diamond(const Diamond&) = delete;
  Diamond& operator=(const Diamond&) = delete;
  ~Diamond() {
    cudaEventDestroy(event_);
    cudaStreamDestroy(side_);
    cudaStreamDestroy(main_);
  }

  cudaStream_t stream() const { return main_; }

  /// Adds 111 to each of 64 values.
  void enqueue(int* values) const {
    add<<<1, 64, 0, main_>>>(values, 1);
    cudaEventRecord(event_, main_);
    cudaStreamWaitEvent(side_, event_);
    add<<<1, 31, 0, main_>>>(values, 10);
    add<<<1, 33, 0, side_>>>(values + 31, 10);
    cudaEventRecord(event_, side_);
    cudaStreamWaitEvent(main_, event_);
    add<<<1, 64, 0, main_>>>(values, 100);
  }

 private:
  cudaStream_t main_ = nullptr;
  cudaStream_t side_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

bool events() {
  const DeviceArray<int> values(counting(64));
  const Diamond diamond;
  diamond.enqueue(values.get());
  return values.starts_with(counting(64, 111));
}

bool graph_replay() {
  const DeviceArray<int> values(counting(64));
  const Diamond diamond;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamBeginCapture(diamond.stream(), cudaStreamCaptureModeGlobal);
  diamond.enqueue(values.get());
  if (!succeeded(cudaStreamEndCapture(diamond.stream(), &graph)) ||
      !succeeded(cudaGraphInstantiate(&runnable, graph))) {
    return false;
  }
  for (int replay = 0; replay < 3; ++replay) cudaGraphLaunch(runnable, diamond.stream());
  const bool right = values.starts_with(counting(64, 333));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  return right;
}

/// Lane i names row i of four 8 by 8 matrices, and gets word i of each.
__global__ void load_matrices(int* out) {
  __shared__ __align__(16) int words[128];
  for (unsigned i = threadIdx.x; i < 128; i += 32) words[i] = i;
  __syncwarp();
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(words + 4 * threadIdx.x));
  int parts[4];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
               : "r"(row)
               : "memory");
  for (int matrix = 0; matrix < 4; ++matrix) out[32 * matrix + threadIdx.x] = parts[matrix];
}

bool ldmatrix() {
  const DeviceArray<int> out(128);
  load_matrices<<<1, 32>>>(out.get());
  return out.starts_with(counting(128));
}

/// Reverses each tile of 256 values, while the next is on its way.
__global__ void reverse_tiles(const int* in, int* out, int tiles) {
  __shared__ __align__(16) int stages[2][256];
  const auto fetch = [&](int tile) {
    const unsigned at = 4 * threadIdx.x;
    if (tile < tiles) __pipeline_memcpy_async(stages[tile % 2] + at, in + 256 * tile + at, 16);
    __pipeline_commit();
  };
  fetch(0);
  for (int tile = 0; tile < tiles; ++tile) {
    fetch(tile + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    for (unsigned i = threadIdx.x; i < 256; i += 64)
      out[256 * tile + i] = stages[tile % 2][255 - i];
    __syncthreads();
  }
}

bool async_copy() {
  const DeviceArray<int> in(counting(1280));
  const DeviceArray<int> out(1280);
  reverse_tiles<<<1, 64>>>(in.get(), out.get(), 5);
  return out.starts_with(table(1280, [](int i) { return i ^ 255; }));
}

__global__ void half_sums(float* out) {
  const __half2 pair = __floats2half2_rn(static_cast<float>(threadIdx.x), 0.5F);
  const __half2 sums = __hfma2(pair, __float2half2_rn(1), __floats2half2_rn(2048, 0.25F));
  out[threadIdx.x] = __fadd_rn(__low2float(sums), __high2float(sums));
}

bool half_precision() {
  const DeviceArray<float> out(8);
  half_sums<<<1, 8>>>(out.get());
  // From 2048 on halves are 2 apart, and a tie goes to the even one.
  return out.starts_with(
      {2048.75F, 2048.75F, 2050.75F, 2052.75F, 2052.75F, 2052.75F, 2054.75F, 2056.75F});
}

/// Its kernel is first launched as the program ends, after statics made later have been destroyed.
bool launch_at_exit() {
  std::atexit([] { std::puts(half_precision() ? "right at exit" : "wrong at exit"); });
  return async_copy();
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"printf", print},
                   {"calls", calls},
                   {"grid_barrier", grid_barrier},
                   {"events", events},
                   {"graph_replay", graph_replay},
                   {"ldmatrix", ldmatrix},
                   {"async_copy", async_copy},
                   {"half", half_precision},
                   {"launch_at_exit", launch_at_exit}});
}
