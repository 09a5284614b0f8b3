// A plain ternary GEMV, with a thread for each row. It has the oracle's bits in the chain mode:
//
//   myelin check ternary_gemv_chain.cu --op ternary_gemv mode=chain x=f32
//
// The default mode sums in another way, so there it gives other bits.
#include <myelin/kernel.hpp>

namespace {

constexpr unsigned kThreads = 64;
constexpr std::size_t kTritsPerWord = 16;

struct Weights {
  const std::uint32_t* words;
  const float* scales;
  std::size_t rows;
  std::size_t words_per_row;
  std::size_t groups_per_row;
  std::size_t group_size;
};

__global__ void gemv(Weights w, const float* x, std::size_t columns, float* y) {
  const std::size_t row = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (row >= w.rows) return;
  float total = 0.0F;
  for (std::size_t k = 0; k < columns; ++k) {
    const std::uint32_t word = w.words[row * w.words_per_row + k / kTritsPerWord];
    const std::uint32_t code = word >> (2 * (k % kTritsPerWord)) & 3U;
    const auto trit = static_cast<float>(static_cast<int>(code & 1U) - static_cast<int>(code / 2));
    total = fmaf(w.scales[row * w.groups_per_row + k / w.group_size] * trit, x[k], total);
  }
  y[row] = total;
}

}  // namespace

void myelin_kernel(myelin::kernel::Call& call) {
  if (!call.input_is<float>("x")) return call.decline("x is not f32");
  const auto words = call.input<std::uint32_t>("words");
  const auto scales = call.input<float>("scales");
  const auto x = call.input<float>("x");
  const auto y = call.output<float>("y");
  const Weights weights{words.data,     scales.data,     y.size,
                        words.shape[1], scales.shape[1], call.scalar<std::uint64_t>("group_size")};

  // CUDA refuses a grid of no blocks.
  if (y.size == 0) return;
  const auto blocks = static_cast<unsigned>((y.size + kThreads - 1) / kThreads);
  gemv<<<blocks, kThreads, 0, call.stream()>>>(weights, x.data, x.size, y.data);
}
