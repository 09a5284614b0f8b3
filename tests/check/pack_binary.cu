// pack_binary in two steps, through scratch. The variable FAULT plants a fault.
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <myelin/kernel.hpp>

namespace {

constexpr unsigned kBits = 32;

enum class Fault { None, WrongBit, Race, StrayWrite, ChangedInput, UnwrittenScratch, Assertion };

__global__ void to_bits(const std::uint8_t* values, std::size_t count, std::uint32_t* bits,
                        Fault fault) {
  const std::size_t i = std::size_t{blockIdx.x} * kBits + threadIdx.x;
  if (i >= count && fault == Fault::UnwrittenScratch) return;
  assert(fault != Fault::Assertion);  // line: assert
  const bool turned = fault == Fault::WrongBit && i == 37;
  bits[i] = i < count && (values[i] != 0) != turned ? 1U << threadIdx.x : 0;
  if (fault == Fault::ChangedInput && i < count) const_cast<std::uint8_t*>(values)[i] = 0;
}

__global__ void to_words(const std::uint32_t* bits, std::uint32_t* words, Fault fault) {
  __shared__ std::uint32_t shared[kBits];
  shared[threadIdx.x] = bits[std::size_t{blockIdx.x} * kBits + threadIdx.x];  // line: race
  if (fault != Fault::Race) __syncthreads();
  if (threadIdx.x != 0) return;
  std::uint32_t word = 0;
  for (const std::uint32_t bit : shared) word |= bit;
  words[blockIdx.x] = word;  // line: result
  if (fault != Fault::StrayWrite || blockIdx.x + 1 != gridDim.x) return;
  words[gridDim.x] = 0;  // line: stray
}

__global__ void race_for(std::uint32_t* place) { *place = blockIdx.x; }  // line: side

bool planted(std::string_view name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && name == fault;
}

Fault device_fault() {
  if (planted("wrong_bit")) return Fault::WrongBit;
  if (planted("assertion")) return Fault::Assertion;
  if (planted("race")) return Fault::Race;
  if (planted("stray_write")) return Fault::StrayWrite;
  if (planted("changed_input")) return Fault::ChangedInput;
  return planted("unwritten_scratch") ? Fault::UnwrittenScratch : Fault::None;
}

}  // namespace

void myelin_kernel(myelin::kernel::Call& call) {
  const auto values = call.input<std::uint8_t>("values");
  const auto words = call.output<std::uint32_t>("words");
  if (planted("decline_all")) return call.decline("not today");
  if (values.size == 0) return;
  if (planted("decline_work")) return call.decline("too much work");
  if (planted("picky")) {
    std::puts("a line of the kernel's own");
    if (values.size % 2 != 0) return call.decline("an odd <length>");
    if (reinterpret_cast<std::uintptr_t>(values.data) % 16 != 0) return call.decline("unaligned");
  }
  if (planted("crash") && values.size > 5) std::raise(SIGSEGV);
  if (planted("exit")) _exit(0);
  if (planted("wrong_type")) call.input<float>("values");

  auto* bits = call.scratch<std::uint32_t>(words.size * kBits);
  const auto blocks = static_cast<unsigned>(words.size);
  to_bits<<<blocks, kBits, 0, call.stream()>>>(values.data, values.size, bits, device_fault());
  to_words<<<blocks, kBits, 0, call.stream()>>>(bits, words.data, device_fault());

  // None of these changes a result.
  if (planted("unmodelled")) {
    cudaFreeArray(nullptr);
    cudaGetLastError();
  }
  if (planted("bad_launch")) race_for<<<1, 2048, 0, call.stream()>>>(bits);
  if (planted("side_stream")) {
    cudaStream_t side = nullptr;
    cudaStreamCreate(&side);
    race_for<<<2, 1, 0, side>>>(call.scratch<std::uint32_t>(1));
    cudaStreamSynchronize(side);
  }
}
