// The least that it takes to run a shader.
#include <cstdio>

#include <myelin/webgpu.hpp>

constexpr const char* kSource = R"(
  @group(0) @binding(0) var<storage, read_write> numbers: array<u32>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < arrayLength(&numbers)) { numbers[id.x] += 1; }
  })";

int main() try {
  const myelin::Context context(myelin::Backend::WebGpu);
  const myelin::webgpu::Kernel kernel(context, kSource);
  auto numbers = context.upload(std::vector<std::uint32_t>{1, 2, 3});
  myelin::webgpu::dispatch(context, {kernel, {numbers}, kernel.grid_for(numbers.size())});

  const std::vector<std::uint32_t> result = context.download(numbers);
  std::printf("%u %u %u\n", result[0], result[1], result[2]);
  return result == std::vector<std::uint32_t>{2, 3, 4} ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
