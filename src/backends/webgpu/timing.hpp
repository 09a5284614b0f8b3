// Recorded chains and benchmarks, by the device's own clock.
#pragma once

#include "backends/webgpu/queue.hpp"

namespace myelin::webgpu {

/// See Device::make_chain.
std::unique_ptr<detail::Chain> make_batch_chain(Engine& engine, std::span<const detail::Step> steps,
                                                bool timed);

/// See Device::time.
void time_replays(Engine& engine, Queue& stream, const std::function<void()>& queue,
                  std::span<double> microseconds);

}  // namespace myelin::webgpu
