// Finds out what the adapter does where WGSL leaves it free.
#include <algorithm>

#include "backends/webgpu/launch.hpp"

namespace myelin::webgpu {
namespace {

/// Twice what lavapipe allows.
constexpr std::uint32_t kLaps = 1 << 17;

std::vector<std::uint32_t> results_of(Engine& engine, const char* file, std::size_t count,
                                      std::vector<Value> parameters) {
  Memory& memory = engine.memory;
  const auto release = [&](std::uint32_t* held) {
    engine.bind_groups.forget(memory.locate("the probe", held, 0, 0).buffer);
    memory.release(held);
  };
  const std::unique_ptr<std::uint32_t, decltype(release)> out(
      static_cast<std::uint32_t*>(memory.allocate(count * kWordBytes)), release);
  std::vector<std::uint32_t> words(count);
  Queue queue(engine);
  queue.add([&](Batch& batch) {
    Job{engine, batch}.launch({.file = file,
                               .arrays = {writes("found", out.get(), count)},
                               .parameters = std::move(parameters),
                               .groups = 1});
  });
  queue.download(out.get(), reinterpret_cast<std::byte*>(words.data()), count * kWordBytes);
  queue.synchronize();
  return words;
}

bool subgroups_sum(Engine& engine) {
  const std::vector<std::uint32_t> sums = results_of(engine, "common/probe_sums", kThreads, {});
  std::uint32_t due = 0;
  return std::ranges::all_of(sums, [&](std::uint32_t sum) { return sum == due++; });
}

}  // namespace

void probe_traits(Engine& engine) {
  const auto found = results_of(engine, "common/probe", 4,
                                {{"near_one", 1 + 0x1p-12F},
                                 {"least_normal", 0x1p-126F},
                                 {"subnormal", 0x1p-127F},
                                 {"laps", kLaps}});
  detail::ShaderTraits& traits = engine.traits;
  traits.fuses = std::bit_cast<float>(found[0]) == 0x1p-11F + 0x1p-24F;
  traits.flushes = found[1] == 0 && found[2] == 0;
  traits.caps_loops = found[3] != kLaps;
  traits.subgroups = engine.gpu.facts().subgroups;
  if (traits.subgroups) traits.subgroups = subgroups_sum(engine);
  engine.compiled.clear();
}

}  // namespace myelin::webgpu
