// The geometric product of multivectors in Cl(p, q, r), with p + q + r = 5. Bit i of a blade's
// index says whether it has the vector e_i. The first p of those square to 1, the next q to -1, and
// the last r to 0. Every such algebra is checked against its definition.
#include <algorithm>
#include <array>
#include <cstdio>
#include <random>

#include <myelin/webgpu.hpp>

namespace {

constexpr const char* kSource = R"(
  struct Signature { negative: u32, degenerate: u32 }
  @group(0) @binding(0) var<uniform> signature: Signature;
  @group(0) @binding(1) var<storage> a: array<array<f32, 32>>;
  @group(0) @binding(2) var<storage> b: array<array<f32, 32>>;
  @group(0) @binding(3) var<storage, read_write> product: array<array<f32, 32>>;

  // Each vector of the right blade passes the higher ones of the left, and the common ones square.
  fn sign_of(left: u32, right: u32) -> f32 {
    if ((left & right & signature.degenerate) != 0) { return 0; }
    var flips = countOneBits(left & right & signature.negative);
    for (var higher = left >> 1; higher != 0; higher >>= 1) { flips += countOneBits(higher & right); }
    return select(1.0, -1.0, flips % 2 == 1);
  }

  @compute @workgroup_size(32, 2)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.y >= arrayLength(&product)) { return; }
    var sum = 0.0;
    for (var left = 0u; left < 32; left++) {
      let right = left ^ id.x;
      sum += sign_of(left, right) * a[id.y][left] * b[id.y][right];
    }
    product[id.y][id.x] = sum;
  })";

constexpr unsigned kVectors = 5;
constexpr unsigned kBlades = 1 << kVectors;
using Multivector = std::array<float, kBlades>;

/// Writes out the vectors of two blades, and applies e_i e_j = -e_j e_i and e_i e_i = squares[i]
/// until they are in order. Adds `weight` of what is left to the result.
void add_product(unsigned left, unsigned right, float weight, const std::vector<float>& squares,
                 Multivector& result) {
  std::vector<unsigned> word;
  for (const unsigned blade : {left, right}) {
    for (unsigned i = 0; i < kVectors; ++i) {
      if ((blade >> i & 1) != 0) word.push_back(i);
    }
  }
  for (auto at = word.begin();
       (at = std::ranges::adjacent_find(word, std::greater_equal())) != word.end();) {
    weight *= at[0] == at[1] ? squares[at[0]] : -1;
    if (at[0] == at[1]) {
      word.erase(at, at + 2);
    } else {
      std::swap(at[0], at[1]);
    }
  }
  unsigned blade = 0;
  for (const unsigned i : word) blade += 1U << i;
  result[blade] += weight;
}

/// Each pair of blades, and then whole multivectors of small integers, whose products are exact.
std::vector<Multivector> factors(bool on_the_left) {
  std::vector<Multivector> list(kBlades * kBlades + 9);
  std::minstd_rand random(on_the_left ? 1 : 2);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i < std::size_t{kBlades} * kBlades) {
      list[i][on_the_left ? i / kBlades : i % kBlades] = 1;
    } else {
      for (float& weight : list[i]) weight = static_cast<float>(random() % 19) - 9;
    }
  }
  return list;
}

bool is_right(const myelin::webgpu::Kernel& kernel, unsigned p, unsigned q) {
  const myelin::Context& context = kernel.context();
  const std::vector<Multivector> a = factors(true);
  const std::vector<Multivector> b = factors(false);
  const auto signature =
      context.upload(std::array{(1U << (p + q)) - (1U << p), kBlades - (1U << (p + q))});
  const auto left = context.upload(a);
  const auto right = context.upload(b);
  auto product = context.allocate<Multivector>(a.size());
  myelin::webgpu::dispatch(
      context, {kernel, {signature, left, right, product}, kernel.grid_for(kBlades, a.size())});

  std::vector<float> squares(p, 1);
  squares.resize(p + q, -1);
  squares.resize(kVectors, 0);
  std::vector<Multivector> due(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (unsigned pair = 0; pair < kBlades * kBlades; ++pair) {
      const float weight = a[i][pair / kBlades] * b[i][pair % kBlades];
      if (weight != 0) add_product(pair / kBlades, pair % kBlades, weight, squares, due[i]);
    }
  }
  return context.download(product) == due;
}

}  // namespace

int main() try {
  const myelin::webgpu::Kernel kernel(myelin::Context(myelin::Backend::WebGpu), kSource);
  bool all_right = true;
  for (unsigned p = 0; p <= kVectors; ++p) {
    for (unsigned q = 0; p + q <= kVectors; ++q) {
      const bool right = is_right(kernel, p, q);
      std::printf("Cl(%u, %u, %u): %s\n", p, q, kVectors - p - q, right ? "right" : "WRONG");
      all_right &= right;
    }
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
