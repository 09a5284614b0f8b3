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
  return std::array{extent.x, extent.y, extent.z}[axis];
}

std::uint64_t special_value(const Launch& launch, const Warp& warp, const Op& op, unsigned lane) {
  const LaunchShape& shape = launch.shape;
  const LaneMask below = lane_bit(lane) - 1;
  switch (op.special) {
    case Special::Thread:
      return along(shape.block.place_of(warp.id.warp * kWarpSize + lane), op.detail);
    case Special::BlockSize:
      return along(shape.block, op.detail);
    case Special::Block:
      return along(shape.grid.place_of(warp.id.block), op.detail);
    case Special::GridSize:
      return along(shape.grid, op.detail);
    case Special::Lane:
      return lane;
    case Special::Warp:
      return warp.id.warp;
    case Special::MostWarps:
      return kThreadsPerMultiprocessor / kWarpSize;
    case Special::Multiprocessor:
      return warp.block->multiprocessor;
    case Special::Multiprocessors:
      return launch.config.multiprocessors;
    case Special::LanesEqual:
      return lane_bit(lane);
    case Special::LanesBelow:
      return below;
    case Special::LanesUpTo:
      return below | lane_bit(lane);
    case Special::LanesAbove:
      return ~(below | lane_bit(lane));
    case Special::LanesFrom:
      return ~below;
    case Special::Clock:
      return launch.instructions;
    case Special::DynamicSharedBytes:
      return shape.dynamic_shared_bytes;
    case Special::TotalSharedBytes:
      return shape.dynamic_shared_bytes + launch.facts.static_shared_bytes;
    case Special::WorkspaceHigh:
      return launch.workspace >> 32;
    case Special::WorkspaceLow:
      return static_cast<std::uint32_t>(launch.workspace);
    case Special::Frame:
      break;
  }
  return warp.frames[lane] + op.offset;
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
  Register& output = warp.registers[op.outputs[0]];
  output.tainted &= ~lanes;
  const bool uniform = op.special == Special::Block;  // Spares its divisions for all but one lane.
  const std::uint64_t first = special_value(launch, warp, op, first_lane(lanes));
  for (const unsigned lane : EachLane{lanes}) {
    output.value[lane] = uniform ? first : special_value(launch, warp, op, lane);
  }
}

}  // namespace myelin::sim
