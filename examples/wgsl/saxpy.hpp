#pragma once

/// y += a x
inline constexpr const char* kSaxpy = R"(
  struct Parameters { a: f32, count: u32 }
  @group(0) @binding(0) var<uniform> parameters: Parameters;
  @group(0) @binding(1) var<storage> x: array<f32>;
  @group(0) @binding(2) var<storage, read_write> y: array<f32>;

  @compute @workgroup_size(256)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= parameters.count) { return; }
    y[id.x] += parameters.a * x[id.x];
  })";

struct Parameters {
  float a;
  unsigned count;
};
