// Ten steps of y += a x in one submission, with a uniform, into a buffer that starts as zeros.
#include "saxpy.hpp"

#include <array>
#include <cstdio>
#include <numeric>

#include <myelin/webgpu.hpp>

int main() try {
  constexpr unsigned kCount = 1000;
  const myelin::Context context(myelin::Backend::WebGpu);
  const myelin::webgpu::Kernel kernel(context, kSaxpy);
  std::vector<float> numbers(kCount);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const auto parameters = context.upload(std::array{Parameters{0.5F, kCount}});
  const auto x = context.upload(numbers);
  auto y = context.allocate<float>(kCount);

  const std::vector<myelin::webgpu::Dispatch> steps(
      10, {kernel, {parameters, x, y}, kernel.grid_for(kCount)});
  myelin::webgpu::dispatch_many(context, steps);

  const std::vector<float> result = context.download(y);
  std::printf("y[999] = %g\n", result.back());
  for (float& number : numbers) number *= 5;
  return result == numbers ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
