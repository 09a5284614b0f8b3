#include "sim/machine/scheduler.hpp"

#include <algorithm>

#include "sim/machine/execute.hpp"
#include "sim/machine/spin_watch.hpp"

namespace myelin::sim {
namespace {

/// A time slice is 2^0 to 2^9 instructions: short ones part neighbours, and long ones are fast.
constexpr unsigned kSliceSizes = 10;

void start_warp(const Launch& launch, Warp& warp) {
  const Program& program = launch.program;
  const std::uint64_t threads = launch.shape.block.count() - warp.id.warp * kWarpSize;
  warp.live = threads < kWarpSize ? lane_bit(static_cast<unsigned>(threads)) - 1 : kAllLanes;
  warp.ready = {{0, warp.live}};
  // The values stay as the last block left them: a program writes a register before it reads it.
  warp.registers.resize(program.slots);
  for (Register& slot : warp.registers) slot.tainted = 0;
  warp.copies.clear();
  const std::size_t frame_bytes = program.routines.front().frame_bytes;
  if (frame_bytes == 0 && program.calls.empty()) return;
  warp.frames.fill(0);
  warp.threads.resize(kWarpSize);
  for (Thread& thread : warp.threads) {
    thread.local.reset(0, frame_bytes, launch.config.checks);
    thread.calls.clear();
  }
}

void start_block(Launch& launch, Block& block, std::uint64_t index) {
  const std::size_t shared_bytes =
      launch.program.dynamic_shared_offset + launch.shape.dynamic_shared_bytes;
  block.shared.reset(0, shared_bytes, launch.config.checks);
  block.barriers = {};
  block.leavers.clear();
  block.warps.resize((launch.shape.block.count() + kWarpSize - 1) / kWarpSize);
  for (std::uint32_t i = 0; i < block.warps.size(); ++i) {
    Warp& warp = block.warps[i];
    warp.block = &block;
    warp.id = {index, i};
    start_warp(launch, warp);
    block.live_warps |= lane_bit(i);
    launch.runnable.push_back(&warp);
  }
  for (Observer* observer : launch.observers) observer->on_block_begin(index, shared_bytes);
}

/// Stops the launch, and names a thread at each of the first few places where some are.
[[noreturn]] void stop_all(Launch& launch, std::span<const Block> blocks, Report report) {
  constexpr std::size_t kMostPlaces = 4;
  std::set<std::uint32_t> named;
  const auto name = [&](const Warp& warp, const Path& path) {
    if (named.size() < kMostPlaces && named.insert(path.pc).second) {
      report.places.push_back(launch.place(warp, path));
    }
  };
  for (const Block& block : blocks) {
    for (const Warp& warp : block.warps) {
      for (const Path& path : warp.ready) name(warp, path);
      for (const Path& path : warp.waiting) name(warp, path);
    }
  }
  launch.stop(std::move(report));
}

void run_blocks(Launch& launch, std::span<Block> blocks, std::mt19937_64& random) {
  const std::uint64_t grid = launch.shape.grid.count();
  std::uint64_t started = 0;
  for (Block& block : blocks) {
    block.multiprocessor = started % launch.config.multiprocessors;
    start_block(launch, block, started++);
  }
  SpinWatch watch;
  std::vector<Warp*>& runnable = launch.runnable;
  while (!runnable.empty()) {
    const std::uint64_t draw = random();
    std::swap(runnable[(draw >> 32) % runnable.size()], runnable.back());
    Warp& warp = *runnable.back();
    runnable.pop_back();
    run_warp(launch, warp, std::uint32_t{1} << static_cast<std::uint32_t>(draw) % kSliceSizes);
    if (!warp.ready.empty()) runnable.push_back(&warp);
    if (warp.block->live_warps == 0) {
      for (Observer* observer : launch.observers) observer->on_block_end(warp.id.block);
      if (started < grid) start_block(launch, *warp.block, started++);
    }
    if (watch.is_stuck(launch, blocks)) {
      const char* note = started < grid ? ", and the rest of the grid cannot start" : "";
      stop_all(launch, blocks,
               {Report::Kind::Deadlock,
                std::string("threads spin on memory that no running thread will change") + note});
    }
    if (launch.instructions > launch.config.instruction_limit && !runnable.empty()) {
      stop_all(launch, blocks,
               {Report::Kind::InstructionLimit,
                "the launch has not ended after " +
                    std::to_string(launch.config.instruction_limit) + " warp instructions"});
    }
  }
  if (std::ranges::any_of(blocks, [](const Block& b) { return b.live_warps != 0; })) {
    stop_all(launch, blocks,
             {Report::Kind::Deadlock, "threads wait at a barrier that cannot complete"});
  }
}

}  // namespace

Outcome run_grid(Launch& launch, unsigned resident, std::mt19937_64& random) {
  std::vector<Block> blocks(std::min<std::uint64_t>(
      launch.shape.grid.count(), std::uint64_t{resident} * launch.config.multiprocessors));
  try {
    run_blocks(launch, blocks, random);
  } catch (const Stop& stop) {
    return stop.outcome;
  }
  return Outcome::Ok;
}

}  // namespace myelin::sim
