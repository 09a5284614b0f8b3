// Runs a warp: which of its paths goes next, and where branches take them.
#include <algorithm>
#include <tuple>

#include "sim/machine/execute.hpp"
#include "sim/machine/spin_watch.hpp"

namespace myelin::sim {
namespace {

using Code = Op::Code;

/// How often a loop goes round before the warp's other paths get a turn, which they may need in
/// order to end it. Until then they wait for it, and so the lanes come together again.
constexpr unsigned kPollingLaps = 4;
constexpr unsigned kWorkingLaps = 4096;

/// The deepest in calls and then the earliest in the code, so that those ahead are caught up with.
Path take_next(std::vector<Path>& ready) {
  const auto next = std::ranges::min_element(ready, [](const Path& a, const Path& b) {
    return std::tuple(a.turn, b.depth, a.pc) < std::tuple(b.turn, a.depth, b.pc);
  });
  const Path path = *next;
  *next = ready.back();
  ready.pop_back();
  return path;
}

LaneMask guarded_lanes(Launch& launch, const Warp& warp, const Op& op, LaneMask lanes) {
  const Register& guard = launch.read(warp, op.guard);
  if (op.code != Code::Compute) launch.require_defined(warp, op, guard, lanes, "a branch");
  const LaneMask holds = true_lanes(guard.value);
  return lanes & (op.guard_negated ? ~holds : holds);
}

/// A guarded computation is a select, so an undefined guard spoils its results and no more.
void compute_guarded(const Launch& launch, Warp& warp, const Op& op, LaneMask path,
                     LaneMask lanes) {
  const Register& guard = launch.read(warp, op.guard);
  const LaneMask unsure = guard.tainted & path;
  const Op* origin = guard.origin;
  if (lanes != 0) compute(launch, warp, op, lanes);
  for (const unsigned lane : EachLane{unsure}) {
    for (const Slot slot : op.outputs) warp.registers[slot].taint(lane, kAllBits, origin);
  }
}

/// Does an operation after which all lanes go on to the next. False, and nothing done, for others.
bool step(Launch& launch, Warp& warp, const Op& op, Path& path, LaneMask lanes) {
  if (op.aligned && lanes != kAllLanes) return false;
  switch (op.code) {
    case Code::Compute:
      compute(launch, warp, op, lanes);
      return true;
    case Code::ReadSpecial:
      read_special(launch, warp, op, lanes);
      return true;
    case Code::ActiveMask:
      write(warp.registers[op.outputs[0]], in_all_lanes(lanes), lanes);
      return true;
    case Code::LoadParameter:
      load_parameter(launch, warp, op, lanes);
      return true;
    case Code::Load:
      load(launch, warp, op, lanes);
      return true;
    case Code::Store:
      store(launch, warp, op, lanes);
      path.last_store = path.pc;
      return true;
    case Code::Atomic:
      atomic(launch, warp, op, lanes);
      return true;
    case Code::LoadMatrix:
      load_matrix(launch, warp, op);
      return true;
    case Code::AsyncCopy:
      start_copy(launch, warp, op, lanes);
      return true;
    case Code::AsyncCommit:
      commit_copies(warp, lanes);
      return true;
    case Code::AsyncWaitAll:
      commit_copies(warp, lanes);
      [[fallthrough]];
    case Code::AsyncWait:
      wait_for_copies(launch, warp, lanes, op.detail);
      return true;
    case Code::Fence:
      for (Observer* observer : launch.observers) observer->on_fence(warp.id, lanes, op.scope);
      return true;
    case Code::Sleep:
      warp.polled = true;
      return true;
    case Code::Hint:
      return true;
    case Code::Print:
      print(launch, warp, op, lanes);
      return true;
    case Code::Collective:
      return try_collective(launch, warp, op, lanes);
    default:
      return false;
  }
}

/// Returns whether the warp should give way to others, as it does when it polls in a loop.
bool branch(Launch& launch, Warp& warp, const Path& from, std::uint32_t target, LaneMask lanes) {
  Path path = from.at(target, lanes);
  bool polling = false;
  if (target <= from.pc) {
    if (launch.window != 0) SpinWatch::sample(launch, warp, path);
    polling = std::exchange(warp.polled, false);
    if (warp.ready.empty()) {
      warp.laps = 0;
    } else if (++warp.laps > (polling ? kPollingLaps : kWorkingLaps)) {
      warp.laps = 0;
      for (const Path& other : warp.ready) path.turn = std::max(path.turn, other.turn + 1);
    }
  }
  join(warp.ready, path);
  return polling;
}

void branch_by_index(Launch& launch, Warp& warp, const Op& op, const Path& path) {
  const Register& indices = launch.read(warp, op.inputs[0]);
  launch.require_defined(warp, op, indices, path.lanes, "a branch");
  for (const unsigned lane : EachLane{path.lanes}) {
    const auto index = static_cast<std::uint32_t>(indices.value[lane]);
    if (index >= op.targets.size()) {
      launch.stop(Report::Kind::OutOfBounds,
                  "a branch to target " + std::to_string(index) + " of " +
                      std::to_string(op.targets.size()),
                  warp, lane, op);
    }
    branch(launch, warp, path, op.targets[index], lane_bit(lane));
  }
}

void exit_path(Launch& launch, Warp& warp, const Path& path) {
  warp.live &= ~path.lanes;
  launch.progressed = true;
  leave_block(launch, warp, path);
}

/// Sends a path's lanes on from an operation that step() does not do. Returns as branch() does.
bool transfer(Launch& launch, Warp& warp, const Op& op, const Path& path) {
  const unsigned lane = first_lane(path.lanes);
  switch (op.code) {
    case Code::Branch:
      return branch(launch, warp, path, op.targets[0], path.lanes);
    case Code::IndexedBranch:
      branch_by_index(launch, warp, op, path);
      return false;
    case Code::Call:
      call(launch, warp, path);
      return false;
    case Code::Return:
      return_from_call(launch, warp, path);
      return false;
    case Code::AssertFail:
      fail_assertion(launch, warp, op, lane);
    case Code::Trap:
      launch.stop(Report::Kind::Assertion, "the kernel ran a trap instruction", warp, lane, op);
    case Code::Unsupported:
      launch.stop(Report::Kind::Unsupported, launch.program.refusals[op.detail], warp, lane, op);
    case Code::Exit:
      exit_path(launch, warp, path);
      break;
    default:
      join(warp.waiting, path);
  }
  resume_collectives(launch, warp);
  return false;
}

/// Runs a path up to `end` or to a transfer of control. Returns as branch() does.
bool run_path(Launch& launch, Warp& warp, Path path, std::uint32_t end) {
  for (; path.pc != end; ++path.pc) {
    const Op& op = launch.program.ops[path.pc];
    const bool guarded = op.guard != kNoSlot;
    const LaneMask lanes = guarded ? guarded_lanes(launch, warp, op, path.lanes) : path.lanes;
    ++launch.instructions;
    for (Observer* observer : launch.instruction_observers) {
      if (op.site != nullptr && lanes != 0) observer->on_instruction(*op.site, warp.id, lanes);
    }
    if (guarded && op.code == Code::Compute && !op.aligned) {
      compute_guarded(launch, warp, op, path.lanes, lanes);
    } else if (lanes != 0 && !step(launch, warp, op, path, lanes)) {
      join(warp.ready, path.at(path.pc + 1, path.lanes & ~lanes));
      return transfer(launch, warp, op, path.at(path.pc, lanes));
    }
  }
  join(warp.ready, path);
  return false;
}

}  // namespace

void run_warp(Launch& launch, Warp& warp, std::uint32_t budget) {
  const std::uint64_t deadline = launch.instructions + budget;
  for (bool giving_way = false; !giving_way && launch.instructions < deadline;) {
    const Path path = take_next(warp.ready);
    if (launch.window != 0) SpinWatch::note_run(launch, warp, path.lanes);
    auto end = static_cast<std::uint32_t>(path.pc + (deadline - launch.instructions));
    for (const Path& other : warp.ready) {
      if (other.pc > path.pc) end = std::min(end, other.pc);
    }
    giving_way = run_path(launch, warp, path, end);
    if (warp.ready.empty() && warp.live != 0) arrive(launch, warp);
    if (warp.ready.empty()) return;
  }
}

}  // namespace myelin::sim
