// Calls of device functions, and of the two that the driver provides.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "sim/machine/execute.hpp"
#include "sim/machine/format.hpp"

namespace myelin::sim {
namespace {

constexpr std::size_t kMostCallDepth = 1024;
/// No less than that of any local variable which nvcc does not align for itself.
constexpr std::size_t kFrameAlignment = 256;

void pass(Storage& local, std::span<const Extent> from, std::uint64_t from_frame,
          std::span<const Extent> to, std::uint64_t to_frame) {
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    const std::size_t bytes = std::min(from[i].bytes, to[i].bytes);
    const std::size_t source = from_frame + from[i].offset;
    const std::size_t target = to_frame + to[i].offset;
    std::copy_n(local.data.data() + source, bytes, local.data.data() + target);
    if (!local.shadow.empty()) {
      std::copy_n(local.shadow.data() + source, bytes, local.shadow.data() + target);
    }
  }
}

const Routine& find_callee(Launch& launch, const Warp& warp, const Op& op, unsigned lane) {
  const std::uint64_t address = launch.read(warp, op.inputs[0]).value[lane];
  const std::vector<Routine>& routines = launch.program.routines;
  const auto found =
      std::find_if(routines.begin() + 1, routines.end(),
                   [&](const Routine& routine) { return routine.address == address; });
  if (found != routines.end()) return *found;
  launch.stop(Report::Kind::OutOfBounds,
              "a call of " + hexadecimal(address) + ", which is no function of this module", warp,
              lane, op);
}

/// One thread's view of memory, for the functions that the driver provides.
class Caller : public FormatSource {
 public:
  Caller(Launch& launch, Warp& warp, const Op& op, unsigned lane)
      : launch_(launch), warp_(warp), op_(op), lane_(lane) {}

  std::uint64_t read(std::uint64_t address, std::uint32_t bytes) override {
    const Region region =
        find_region(launch_, warp_, lane_, op_, address, bytes, Access::Kind::Read);
    std::uint64_t value = 0;
    std::memcpy(&value, region.data + (address - region.begin), bytes);
    return value;
  }

  std::uint64_t argument(std::size_t index) {
    const Extent& extent = launch_.program.calls[op_.detail].arguments[index];
    return read(window_of(ptx::Space::Local) + warp_.frames[lane_] + extent.offset,
                static_cast<std::uint32_t>(std::min(extent.bytes, sizeof(std::uint64_t))));
  }

  void set_result(std::uint32_t value) {
    for (const Extent& extent : launch_.program.calls[op_.detail].results) {
      const Region region = warp_.threads[lane_].local.region(
          ptx::Space::Local, {warp_.frames[lane_] + extent.offset, extent.bytes});
      std::memcpy(region.data, &value, std::min(extent.bytes, sizeof value));
      if (region.shadow != nullptr) std::fill_n(region.shadow, extent.bytes, Shadow::Defined);
    }
  }

 private:
  Launch& launch_;
  Warp& warp_;
  const Op& op_;
  unsigned lane_;
};

}  // namespace

void call(Launch& launch, Warp& warp, const Path& path) {
  const Op& op = launch.program.ops[path.pc];
  launch.require_defined(warp, op, launch.read(warp, op.inputs[0]), path.lanes, "a call");
  if (path.depth == kMostCallDepth) {
    launch.stop(Report::Kind::OutOfBounds,
                "the stack overflows: calls are " + std::to_string(kMostCallDepth) + " deep", warp,
                first_lane(path.lanes), op);
  }
  for (const unsigned lane : EachLane{path.lanes}) {
    const Routine& callee = find_callee(launch, warp, op, lane);
    Thread& thread = warp.threads[lane];
    const std::size_t top = thread.local.data.size();
    Activation activation{path.pc, &callee, warp.frames[lane], top};
    activation.saved.reserve(callee.slots);
    for (Register& slot : std::span(warp.registers).first(callee.slots)) {
      activation.saved.emplace_back(slot.value[lane], slot.undefined_in(lane));
      slot.tainted &= ~lane_bit(lane);
    }
    const std::size_t frame = round_up(top, kFrameAlignment);
    thread.local.reset(top, frame + callee.frame_bytes, launch.config.checks);
    pass(thread.local, launch.program.calls[op.detail].arguments, warp.frames[lane],
         callee.signature.arguments, frame);
    thread.calls.push_back(std::move(activation));
    warp.frames[lane] = frame;
    join(warp.ready, {callee.entry, lane_bit(lane), path.depth + 1, path.turn});
  }
}

void return_from_call(Launch& launch, Warp& warp, const Path& path) {
  for (const unsigned lane : EachLane{path.lanes}) {
    Thread& thread = warp.threads[lane];
    const Activation& activation = thread.calls.back();
    const Op& op = launch.program.ops[activation.call_pc];
    pass(thread.local, activation.callee->signature.results, warp.frames[lane],
         launch.program.calls[op.detail].results, activation.caller_frame);
    thread.local.reset(activation.caller_top, activation.caller_top, launch.config.checks);
    warp.frames[lane] = activation.caller_frame;
    for (std::size_t i = 0; i < activation.saved.size(); ++i) {
      Register& slot = warp.registers[i];
      slot.value[lane] = activation.saved[i].first;
      slot.tainted &= ~lane_bit(lane);
      slot.taint(lane, activation.saved[i].second, slot.origin);
    }
    join(warp.ready, {activation.call_pc + 1, lane_bit(lane), path.depth - 1, path.turn});
    thread.calls.pop_back();
  }
}

void print(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes}) {
    Caller caller(launch, warp, op, lane);
    const Formatted formatted = format(caller, caller.argument(0), caller.argument(1));
    std::fwrite(formatted.text.data(), 1, formatted.text.size(), stdout);
    caller.set_result(formatted.arguments);
  }
}

void fail_assertion(Launch& launch, Warp& warp, const Op& op, unsigned lane) {
  Caller caller(launch, warp, op, lane);
  launch.stop(Report::Kind::Assertion,
              "assert(" + caller.read_string(caller.argument(0)) + ") failed at " +
                  caller.read_string(caller.argument(1)) + ":" + std::to_string(caller.argument(2)),
              warp, lane, op);
}

}  // namespace myelin::sim
