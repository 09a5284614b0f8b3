// The float model in WGSL, against the oracle's: in integers, and as this adapter computes it.
#include <myelin/oracle.hpp>

#include "rig.hpp"

namespace myelin::test {
namespace {

constexpr const char* kOperations = R"(
  struct Parameters { one: f32, minus_zero: f32 }
  @group(0) @binding(0) var<uniform> p: Parameters;
  @group(0) @binding(1) var<storage> operands: array<array<f32, 3>>;
  @group(0) @binding(2) var<storage, read_write> results: array<array<f32, 5>>;
  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    let x = operands[id.x];
    results[id.x] = array(fused(x[0], x[1], x[2]), add(x[0], x[2]), mul(x[0], x[1]), div(x[0], x[1]),
                          root(float_of(bits_of(x[0]) & ~kSign)));
  })";

constexpr std::size_t kTriples = 1 << 18;

/// Any bits, boundaries, sums that cancel, ties, and results round the least normal number.
Floats operands() {
  oracle::Random random(3);
  const auto any = [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random.next())); };
  const auto short_one = [&] {
    return std::ldexp(static_cast<float>(random.below(8192)),
                      static_cast<int>(random.below(40)) - 20);
  };
  const auto nudged = [&](float x) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) +
                                static_cast<std::uint32_t>(random.below(5)) - 2);
  };
  Floats all;
  while (all.size() < 3 * kTriples) {
    const float a = random.uniform();
    const float b = random.uniform();
    all.insert(all.end(), {any(),
                           any(),
                           any(),
                           random.boundary(),
                           random.boundary(),
                           random.boundary(),
                           a,
                           b,
                           nudged(-a * b),
                           short_one(),
                           short_one(),
                           random.uniform() * short_one(),
                           short_one(),
                           short_one(),
                           -short_one(),
                           a * 0x1p-60F,
                           nudged(0x1p-66F / a),
                           0,
                           nudged(a * a),
                           a,
                           std::ldexp(b, -static_cast<int>(random.below(70))),
                           a * 0x1p64F,
                           nudged(0x1p64F / a),
                           random.boundary()});
  }
  return all;
}

TEST_CASE("each operation has the oracle's bits") {
  const bool in_integers = GENERATE(true, false);
  const detail::ShaderTraits& traits = device_of().traits();
  std::string source =
      detail::concat(std::boolalpha, "const kFuses = ", traits.fuses && !in_integers,
                     "; const kFlushes = ", traits.flushes, ';', kOperations);
  for (const std::string file : {"order", "wide", "exact", "floats"})
    source += device_of().shader_files().at("common/" + file + ".wgsl");
  const webgpu::Kernel kernel(context(), source);
  const Floats x = operands();
  const auto parameters = context().upload(Floats{1, -0.0F});
  const auto given = context().upload(x);
  auto results = context().allocate<float>(5 * kTriples);
  webgpu::dispatch(context(), {kernel, {parameters, given, results}, kernel.grid_for(kTriples)});

  Floats due;
  for (std::size_t i = 0; i < 3 * kTriples; i += 3) {
    due.insert(due.end(), {oracle::fma(x[i], x[i + 1], x[i + 2]), oracle::add(x[i], x[i + 2]),
                           oracle::mul(x[i], x[i + 1]), oracle::div(x[i], x[i + 1]),
                           oracle::sqrt(std::abs(x[i]))});
  }
  const Floats found = context().download(results);
  const auto mismatch = oracle::compare(std::span<const float>(due), std::span(found));
  CAPTURE(in_integers, traits.fuses, traits.flushes);
  CHECK((mismatch ? oracle::describe(*mismatch) : "").empty());
  if (mismatch) WARN(oracle::describe(*mismatch));
}

}  // namespace
}  // namespace myelin::test
