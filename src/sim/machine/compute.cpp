// Operations on registers alone, and how undefined bits pass through them.
#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

using Inputs = std::array<const Lanes*, kMostInputs>;
using Results = std::array<Lanes, kMostOutputs>;

void evaluate(const Op& op, Inputs inputs, Results& results) {
  Lanes negated;
  if (op.negated_input != kNoSlot) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      negated[lane] = (*inputs[op.negated_input])[lane] ^ 1;
    }
    inputs[op.negated_input] = &negated;
  }
  std::array<Lanes*, kMostOutputs> outputs;
  for (std::size_t i = 0; i < op.outputs.size(); ++i) outputs[i] = &results[i];
  op.compute(outputs.data(), inputs.data(), op.detail);
}

/// Finds the bits of the results that undefined inputs have a say in, by trying other values for
/// them. So a select, a mask or a product with zero drops them, with no rule for each instruction.
Results undefined_bits(const Launch& launch, const Warp& warp, const Op& op, Inputs inputs,
                       const Results& results) {
  // All zeros, all ones, and a large number of each sign, as an integer and as a float.
  constexpr std::array<std::uint64_t, 4> kTrials = {0, kAllBits, 0x7575757575757575,
                                                    0xeaeaeaeaeaeaeaea};
  Results undefined;
  for (std::size_t i = 0; i < op.outputs.size(); ++i) undefined[i].fill(0);
  std::array<Lanes, kMostInputs> varied;
  Results other;
  for (const std::uint64_t trial : kTrials) {
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      const Register& input = launch.read(warp, op.inputs[i]);
      if (input.tainted == 0) continue;
      varied[i] = input.value;
      for (const unsigned lane : EachLane{input.tainted}) {
        varied[i][lane] ^= (varied[i][lane] ^ trial) & input.undefined[lane];
      }
      inputs[i] = &varied[i];
    }
    evaluate(op, inputs, other);
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        undefined[i][lane] |= other[i][lane] ^ results[i][lane];
      }
    }
  }
  return undefined;
}

void compute_tainted(const Launch& launch, Warp& warp, const Op& op, const Inputs& inputs,
                     LaneMask lanes) {
  const Op* origin = nullptr;
  // A few trials would miss the one value that is equal, so a comparison is judged by rule.
  LaneMask compared = 0;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const Register& input = launch.read(warp, op.inputs[i]);
    if ((input.tainted & lanes) != 0) origin = input.origin;
    if (op.compares && i < 2) compared |= input.tainted;
  }
  Results results;
  evaluate(op, inputs, results);
  const Results undefined = undefined_bits(launch, warp, op, inputs, results);
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    Register& output = warp.registers[op.outputs[i]];
    write(output, results[i], lanes);
    for (const unsigned lane : EachLane{lanes}) {
      output.taint(lane, has_lane(compared, lane) ? 1 : undefined[i][lane], origin);
    }
  }
}

std::uint32_t along(const Dim3& extent, std::uint32_t axis) {
  if (axis == 0) return extent.x;
  return axis == 1 ? extent.y : extent.z;
}

Lanes thread_indices(const Dim3& block, std::uint32_t warp, std::uint32_t axis) {
  Lanes indices;
  // Counted up, since dividing for each lane would cost more than most kernels' own work.
  Dim3 thread = block.place_of(std::uint64_t{warp} * kWarpSize);
  for (std::uint64_t& index : indices) {
    index = along(thread, axis);
    if (++thread.x < block.x) continue;
    thread.x = 0;
    if (++thread.y < block.y) continue;
    thread.y = 0;
    ++thread.z;
  }
  return indices;
}

template <class Function>
Lanes by_lane(const Function& function) {
  Lanes values;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = function(lane);
  return values;
}

Lanes special_values(const Launch& launch, const Warp& warp, const Op& op) {
  const LaunchShape& shape = launch.shape;
  switch (op.special) {
    case Special::Thread:
      return thread_indices(shape.block, warp.id.warp, op.detail);
    case Special::BlockSize:
      return in_all_lanes(along(shape.block, op.detail));
    case Special::Block:
      return in_all_lanes(along(shape.grid.place_of(warp.id.block), op.detail));
    case Special::GridSize:
      return in_all_lanes(along(shape.grid, op.detail));
    case Special::Lane:
      return by_lane([](unsigned lane) { return lane; });
    case Special::Warp:
      return in_all_lanes(warp.id.warp);
    case Special::MostWarps:
      return in_all_lanes(kThreadsPerMultiprocessor / kWarpSize);
    case Special::Multiprocessor:
      return in_all_lanes(warp.block->multiprocessor);
    case Special::Multiprocessors:
      return in_all_lanes(launch.config.multiprocessors);
    case Special::LanesEqual:
      return by_lane(lane_bit);
    case Special::LanesBelow:
      return by_lane([](unsigned lane) { return ~(kAllLanes << lane); });
    case Special::LanesUpTo:
      return by_lane([](unsigned lane) { return ~(kAllLanes << lane << 1); });
    case Special::LanesAbove:
      return by_lane([](unsigned lane) { return kAllLanes << lane << 1; });
    case Special::LanesFrom:
      return by_lane([](unsigned lane) { return kAllLanes << lane; });
    case Special::Clock:
      return in_all_lanes(launch.instructions);
    case Special::DynamicSharedBytes:
      return in_all_lanes(shape.dynamic_shared_bytes);
    case Special::TotalSharedBytes:
      return in_all_lanes(shape.dynamic_shared_bytes + launch.facts.static_shared_bytes);
    case Special::WorkspaceHigh:
      return in_all_lanes(launch.workspace >> 32);
    case Special::WorkspaceLow:
      return in_all_lanes(static_cast<std::uint32_t>(launch.workspace));
    case Special::Frame:
      break;
  }
  return by_lane([&](unsigned lane) { return warp.frames[lane] + op.offset; });
}

}  // namespace

void compute(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  Inputs inputs;
  LaneMask tainted = 0;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const Register& input = launch.read(warp, op.inputs[i]);
    inputs[i] = &input.value;
    tainted |= input.tainted;
  }
  if ((tainted & lanes) != 0) {
    compute_tainted(launch, warp, op, inputs, lanes);
  } else if (lanes == warp.live && op.negated_input == kNoSlot) {
    // No other lane has a value to keep, so the results can go straight to their registers.
    std::array<Lanes*, kMostOutputs> outputs;
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      Register& output = warp.registers[op.outputs[i]];
      outputs[i] = &output.value;
      output.tainted = 0;
    }
    op.compute(outputs.data(), inputs.data(), op.detail);
  } else {
    Results results;
    evaluate(op, inputs, results);
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      write(warp.registers[op.outputs[i]], results[i], lanes);
    }
  }
}

void read_special(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  write(warp.registers[op.outputs[0]], special_values(launch, warp, op), lanes);
}

}  // namespace myelin::sim
