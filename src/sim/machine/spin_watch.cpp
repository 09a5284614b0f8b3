#include "sim/machine/spin_watch.hpp"

#include <algorithm>

namespace myelin::sim {
namespace {

/// Sampling reads all of a warp's registers, so it is kept to a small share of the work.
constexpr std::uint64_t kInstructionsPerSample = std::uint64_t{1} << 14;

bool is_idle(const Warp& warp, std::uint64_t window) {
  const bool ran = warp.idling.window == window;
  LaneMask active = ran ? warp.idling.ran : 0;
  for (const Path& path : warp.ready) active |= path.lanes;
  return (active & ~(ran ? warp.idling.repeating : 0)) == 0;
}

}  // namespace

bool SpinWatch::is_stuck(Launch& launch, std::span<const Block> blocks) {
  if (std::exchange(launch.progressed, false)) {
    launch.window = 0;
    length_ = kFirstLength;
    end_ = launch.instructions + length_;
  }
  if (launch.instructions < end_) return false;
  const auto all_idle = [&](const Block& block) {
    return std::ranges::all_of(block.warps,
                               [&](const Warp& warp) { return is_idle(warp, launch.window); });
  };
  if (launch.window != 0 && std::ranges::all_of(blocks, all_idle)) return true;
  length_ *= 2;
  end_ = launch.instructions + length_;
  launch.window = ++windows_;
  launch.samples_per_window = length_ / kInstructionsPerSample;
  return false;
}

void SpinWatch::note_run(const Launch& launch, Warp& warp, LaneMask lanes) {
  if (warp.idling.window != launch.window) warp.idling = {launch.window};
  warp.idling.ran |= lanes;
}

void SpinWatch::sample(const Launch& launch, Warp& warp, const Path& path) {
  Idling& idling = warp.idling;
  const LaneMask lanes = path.lanes & ~idling.repeating;
  if (lanes == 0 || idling.samples == launch.samples_per_window) return;
  ++idling.samples;
  for (const unsigned lane : EachLane{lanes}) {
    std::uint64_t fingerprint = path.pc;
    const auto mix = [&](std::uint64_t word) {
      fingerprint = std::rotl((fingerprint ^ word) * 0x9e3779b97f4a7c15, 29);
    };
    for (const Register& slot : warp.registers) mix(slot.value[lane]);
    for (std::uint32_t depth = 0; depth < path.depth; ++depth) {
      const Activation& call = warp.threads[lane].calls[depth];
      mix(call.call_pc);
      for (const auto& [value, undefined] : call.saved) mix(value);
    }
    if (!has_lane(idling.sampled, lane)) {
      idling.fingerprints[lane] = fingerprint;
    } else if (idling.fingerprints[lane] == fingerprint) {
      idling.repeating |= lane_bit(lane);
    }
  }
  idling.sampled |= lanes;
}

}  // namespace myelin::sim
