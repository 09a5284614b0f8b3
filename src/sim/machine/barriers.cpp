// A block's barriers.
#include <algorithm>

#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

std::uint32_t operand(const Launch& launch, const Warp& warp, const Path& path, std::size_t input) {
  const Register& source = launch.read(warp, launch.program.ops[path.pc].inputs[input]);
  return static_cast<std::uint32_t>(source.value[first_lane(path.lanes)]);
}

void report_divergence(Launch& launch, const Warp& warp, const Path& path, const char* message,
                       Place other) {
  const Op& op = launch.program.ops[path.pc];
  if (!launch.config.checks || !launch.first_report(Report::Kind::DivergentBarrier, op)) return;
  launch.reports.add(
      {Report::Kind::DivergentBarrier, message, {launch.place(warp, path), std::move(other)}});
}

/// Whether operation `to` comes after `from`, with no loop taken.
bool follows(const Program& program, std::uint32_t from, std::uint32_t to) {
  if (to <= from) return false;
  std::vector<bool> reached(to - from + 1);
  reached[0] = true;
  for (std::uint32_t pc = from; pc < to; ++pc) {
    if (!reached[pc - from]) continue;
    const Op& op = program.ops[pc];
    if (falls_through(op)) reached[pc + 1 - from] = true;
    for (const std::uint32_t target : op.targets) {
      if (target > pc && target <= to) reached[target - from] = true;
    }
  }
  return reached.back();
}

/// A thread that returns early is no fault: a device counts it as having arrived. One that went
/// round the barrier, and on to the code behind it, is.
void check_leavers(Launch& launch, const Block& block, const Barrier& barrier) {
  for (const auto& [path, warp] : block.leavers) {
    if (!follows(launch.program, barrier.path.pc, path.last_store)) continue;
    report_divergence(launch, block.warps[barrier.warp], barrier.path,
                      "some threads of a block went round a barrier that others wait at",
                      launch.place(block.warps[warp], path.at(path.last_store, path.lanes)));
  }
}

void release(const Launch& launch, Warp& warp, const Barrier& barrier) {
  for (Path& path : warp.waiting) {
    const Op& op = launch.program.ops[path.pc];
    if (op.mode != Mode::None) {
      std::uint32_t result = barrier.votes_for;
      if (op.mode == Mode::All) result = barrier.votes_for == barrier.votes ? 1 : 0;
      if (op.mode == Mode::Any) result = barrier.votes_for != 0 ? 1 : 0;
      write(warp.registers[op.outputs[0]], in_all_lanes(result), path.lanes);
    }
    join(warp.ready, {path.pc + 1, path.lanes, path.depth});
  }
  warp.waiting.clear();
}

/// `running` is the warp that the scheduler holds, and will queue itself.
void complete_if_due(Launch& launch, Warp& running, Barrier& barrier) {
  Block& block = *running.block;
  std::uint32_t arrived = barrier.arrived;
  if (arrived == 0) return;
  if (barrier.threads != 0) {
    if (std::popcount(arrived) * kWarpSize < barrier.threads) return;
  } else {
    if ((block.live_warps & ~arrived) != 0) return;
    arrived = kAllLanes >> (kWarpSize - block.warps.size());
    if (launch.program.ops[barrier.path.pc].aligned) check_leavers(launch, block, barrier);
    block.leavers.clear();
  }
  for (Observer* observer : launch.observers) {
    observer->on_barrier(running.id.block, arrived, barrier.waiting);
  }
  for (const unsigned index : EachLane{barrier.waiting}) {
    Warp& warp = block.warps[index];
    release(launch, warp, barrier);
    if (&warp != &running) launch.runnable.push_back(&warp);
  }
  barrier = {};
}

/// Stops the launch unless all of a warp's waiting lanes are at one barrier.
void check_can_arrive(Launch& launch, const Warp& warp) {
  const Path& first = warp.waiting.front();
  for (const Path& path : warp.waiting) {
    const Op& op = launch.program.ops[path.pc];
    if (is_barrier(op)) continue;
    Report report{Report::Kind::WrongMask,
                  "lanes " + hexadecimal(path.lanes) + " wait at " + op.site->mnemonic +
                      " for lanes that never come to it with the same member mask",
                  {launch.place(warp, path)}};
    const Path& other = &path == &first ? warp.waiting.back() : first;
    if (&other != &path) report.places.push_back(launch.place(warp, other));
    launch.stop(std::move(report));
  }
  for (const Path& path : warp.waiting) {
    if (operand(launch, warp, path, 0) != operand(launch, warp, first, 0)) {
      launch.stop({Report::Kind::DivergentBarrier,
                   "the lanes of a warp wait at barriers with different numbers",
                   {launch.place(warp, first), launch.place(warp, path)}});
    }
  }
}

void count_in(Launch& launch, const Warp& warp, const Path& path, Barrier& barrier) {
  const Op& op = launch.program.ops[path.pc];
  // Warps may meet from different places at a barrier that names its count.
  const bool must_match = op.aligned && (barrier.threads == 0 || barrier.warp == warp.id.warp);
  if (must_match && path.pc != barrier.path.pc) {
    report_divergence(launch, warp, path, "the threads of a block wait at different barriers",
                      launch.place(warp.block->warps[barrier.warp], barrier.path));
  }
  if (op.mode == Mode::None) return;
  launch.require_defined(warp, op, launch.read(warp, op.inputs[2]), path.lanes, "a barrier's vote");
  barrier.votes += std::popcount(path.lanes);
  barrier.votes_for += std::popcount(launch.read_predicate(warp, op, 2) & path.lanes);
}

}  // namespace

void arrive(Launch& launch, Warp& warp) {
  check_can_arrive(launch, warp);
  const Path first = warp.waiting.front();
  const Op& op = launch.program.ops[first.pc];
  const std::uint32_t number = operand(launch, warp, first, 0);
  const std::uint32_t threads = operand(launch, warp, first, 1);
  if (number >= kBarriers || threads % kWarpSize != 0) {
    launch.stop(Report::Kind::DivergentBarrier,
                "a barrier needs a number below 16 and a count of whole warps, and has " +
                    std::to_string(number) + " and " + std::to_string(threads),
                warp, first_lane(first.lanes), op);
  }
  Barrier& barrier = warp.block->barriers[number];
  if (barrier.arrived == 0) barrier = {.threads = threads, .path = first, .warp = warp.id.warp};
  for (const Path& path : warp.waiting) count_in(launch, warp, path, barrier);
  barrier.arrived |= lane_bit(warp.id.warp);
  if (op.code == Op::Code::BarrierArrive) {
    release(launch, warp, barrier);
  } else {
    barrier.waiting |= lane_bit(warp.id.warp);
  }
  complete_if_due(launch, warp, barrier);
}

void leave_block(Launch& launch, Warp& warp, const Path& path) {
  Block& block = *warp.block;
  if (path.last_store != 0 && launch.config.checks) block.leavers.emplace_back(path, warp.id.warp);
  if (warp.live != 0) return;
  block.live_warps &= ~lane_bit(warp.id.warp);
  for (Barrier& barrier : block.barriers) complete_if_due(launch, warp, barrier);
}

}  // namespace myelin::sim
