// What a dispatch costs, by the host's clock, and where that time goes.
#include <array>
#include <chrono>

#include <myelin/webgpu.hpp>

#include "bench/webgpu/contexts.hpp"
#include "runtime/errors.hpp"

namespace myelin::bench {
namespace {

constexpr const char* kCount = R"(
  @group(0) @binding(0) var<storage, read_write> count: u32;
  @compute @workgroup_size(1) fn main() { count += 1; })";

/// The first three are the parts of the fourth.
constexpr std::array kParts{"check_and_bind", "encode_and_submit", "wait", "all", "on_the_device"};

/// Dispatches that share a buffer have a barrier between them.
Timing time_part(std::size_t dispatches, std::size_t buffers, std::size_t part) {
  using Clock = std::chrono::steady_clock;
  constexpr int kRounds = 50;
  const Context& context = context_of(Backend::WebGpu);
  const webgpu::Kernel kernel(context, kCount);
  std::vector<Buffer<std::uint32_t>> counts(buffers);
  for (auto& count : counts) count = context.allocate<std::uint32_t>(1);
  std::vector<webgpu::Dispatch> work;
  while (work.size() < dispatches) work.push_back({kernel, {counts[work.size() % buffers]}, {}});
  Stream stream = context.create_stream();
  if (part + 1 == kParts.size())
    return time_on_device(stream, 0, dispatches, [&] { dispatch_many(stream, work); });

  std::size_t done = 0;
  const Timing timing = take_samples(0, [&] {
    std::chrono::duration<double> sum{};
    for (int round = 0; round < kRounds; ++round, done += dispatches) {
      std::array<Clock::time_point, 4> marks{Clock::now()};
      dispatch_many(stream, work);
      marks[1] = Clock::now();
      webgpu::submit(stream);
      marks[2] = Clock::now();
      stream.synchronize();
      marks[3] = Clock::now();
      sum += part < 3 ? marks[part + 1] - marks[part] : marks[3] - marks[0];
    }
    return sum.count() / kRounds / static_cast<double>(dispatches);
  });
  for (const auto& count : counts) {
    if (context.download(count)[0] != done / buffers)
      throw std::runtime_error("a dispatch was lost");
  }
  return timing;
}

}  // namespace

void add_dispatch_rows() {
  struct Work {
    const char* name;
    std::size_t dispatches;
    std::size_t buffers;
  };
  for (const Work work : {Work{"1", 1, 1}, Work{"256", 256, 1}, Work{"256_apart", 256, 256}}) {
    for (std::size_t part = 0; part < kParts.size(); ++part) {
      add_row(detail::concat("dispatch/", work.name, '/', kParts[part]),
              [=] { return time_part(work.dispatches, work.buffers, part); });
    }
  }
}

}  // namespace myelin::bench
