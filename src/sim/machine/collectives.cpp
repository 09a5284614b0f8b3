// Shuffles, votes, matches and reductions: what the lanes in a member mask do together.
#include <algorithm>

#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

constexpr std::uint64_t kWordBits = 0xffffffff;

/// Lanes at one operation. A collective may be met by lanes at several of its kind.
struct Part {
  const Op* op;
  LaneMask lanes;
};

using Operands = std::array<const Register*, 3>;

struct Outputs {
  Register value;
  Register predicate;
};

void shuffle(const Launch& launch, const Op& op, const Operands& in, LaneMask lanes, Outputs& out) {
  for (const unsigned lane : EachLane{lanes}) {
    const int self = static_cast<int>(lane);
    const int b = static_cast<int>(in[1]->value[lane] & 31);
    const int clamp = static_cast<int>(in[2]->value[lane] & 31);
    const int segment = static_cast<int>(in[2]->value[lane] >> 8 & 31);
    const int limit = (self & segment) | (clamp & ~segment);
    int source = (self & segment) | (b & ~segment);
    if (op.mode == Mode::ShuffleUp) source = self - b;
    if (op.mode == Mode::ShuffleDown) source = self + b;
    if (op.mode == Mode::ShuffleButterfly) source = self ^ b;
    const bool in_range = op.mode == Mode::ShuffleUp ? source >= limit : source <= limit;
    const unsigned from = in_range ? static_cast<unsigned>(source) : lane;

    out.predicate.value[lane] = in_range ? 1 : 0;
    if (!has_lane(lanes, from)) {
      // Harmless unless it is used, as in the last steps of a reduction over part of a warp.
      if (launch.config.checks) out.value.taint(lane, kWordBits, &op);
      continue;
    }
    out.value.value[lane] = in[0]->value[from] & kWordBits;
    out.value.taint(lane, in[0]->undefined_in(from) & kWordBits, in[0]->origin);
    if (in[1]->undefined_in(lane) != 0) out.value.taint(lane, kWordBits, in[1]->origin);
  }
}

void broadcast(Register& to, LaneMask lanes, std::uint64_t value, std::uint64_t undefined,
               const Op* origin) {
  to.value.fill(value);
  for (const unsigned lane : EachLane{undefined != 0 ? lanes : 0})
    to.taint(lane, undefined, origin);
}

void vote(Mode mode, const Register& predicate, LaneMask lanes, Register& out) {
  const LaneMask yes = true_lanes(predicate.value) & lanes;
  const LaneMask unsure = predicate.tainted & lanes;
  if (mode == Mode::Ballot) return broadcast(out, lanes, yes, unsure, predicate.origin);
  const bool sure_yes = (yes & ~unsure) != 0;
  const bool sure_no = (lanes & ~yes & ~unsure) != 0;
  bool result = yes == 0 || yes == lanes;
  bool decided = sure_yes && sure_no;
  if (mode != Mode::Uniform) {
    result = mode == Mode::All ? yes == lanes : yes != 0;
    decided = mode == Mode::All ? sure_no : sure_yes;
  }
  broadcast(out, lanes, result ? 1 : 0, unsure != 0 && !decided ? 1 : 0, predicate.origin);
}

void match(const Op& op, const Register& input, LaneMask lanes, Outputs& out) {
  Lanes keys = input.value;
  if (op.bytes == 4) {
    for (std::uint64_t& key : keys) key &= kWordBits;
  }
  const LaneMask unsure = input.tainted & lanes;
  for (const unsigned lane : EachLane{lanes}) {
    const LaneMask peers = lanes_with(keys, keys[lane], lanes);
    out.value.value[lane] = op.mode == Mode::MatchAny || peers == lanes ? peers : 0;
    out.predicate.value[lane] = peers == lanes ? 1 : 0;
    out.value.taint(lane, has_lane(unsure, lane) ? lanes : unsure, input.origin);
    out.predicate.taint(lane, unsure != 0 ? 1 : 0, input.origin);
  }
}

void reduce(const Op& op, const Register& input, LaneMask lanes, Register& out) {
  std::uint64_t total = input.value[first_lane(lanes)];
  for (const unsigned lane : EachLane{lanes & (lanes - 1)}) {
    total = op.combine(total & kWordBits, input.value[lane] & kWordBits, 0);
  }
  broadcast(out, lanes, total & kWordBits, (input.tainted & lanes) != 0 ? kWordBits : 0,
            input.origin);
}

/// One operand of all the parts. `spare` holds it if no register does as it is.
const Register* gather(const Launch& launch, const Warp& warp, std::span<const Part> parts,
                       std::size_t input, std::vector<Register>& spare) {
  const Op& first = *parts.front().op;
  if (parts.size() == 1 && first.negated_input != input) {
    return &launch.read(warp, first.inputs[input]);
  }
  spare.reserve(std::tuple_size_v<Operands>);
  Register& gathered = spare.emplace_back();
  for (const Part& part : parts) {
    write(gathered, launch.read(warp, part.op->inputs[input]), part.lanes);
    if (part.op->negated_input != input) continue;
    for (const unsigned lane : EachLane{part.lanes}) gathered.value[lane] ^= 1;
  }
  return &gathered;
}

void run(const Launch& launch, Warp& warp, std::span<const Part> parts, LaneMask lanes) {
  const Op& op = *parts.front().op;
  if (op.mode == Mode::None) {
    for (Observer* observer : launch.observers) observer->on_warp_barrier(warp.id, lanes);
    return;
  }
  std::vector<Register> spare;
  Operands in = {};
  in[0] = gather(launch, warp, parts, 0, spare);
  Outputs out;
  if (op.mode == Mode::Reduce) {
    reduce(op, *in[0], lanes, out.value);
  } else if (op.mode == Mode::MatchAny || op.mode == Mode::MatchAll) {
    match(op, *in[0], lanes, out);
  } else if (op.inputs.size() == 2) {
    vote(op.mode, *in[0], lanes, out.value);
  } else {
    in[1] = gather(launch, warp, parts, 1, spare);
    in[2] = gather(launch, warp, parts, 2, spare);
    shuffle(launch, op, in, lanes, out);
  }
  for (const auto& [at, own] : parts) {
    write(warp.registers[at->outputs[0]], out.value, own);
    if (at->outputs.size() > 1) write(warp.registers[at->outputs[1]], out.predicate, own);
  }
}

LaneMask member_mask(const Launch& launch, const Warp& warp, const Op& op, unsigned lane) {
  return static_cast<LaneMask>(launch.read(warp, op.inputs.back()).value[lane]);
}

/// Those of `lanes` whose member mask is `members`.
LaneMask naming(const Launch& launch, const Warp& warp, const Op& op, LaneMask lanes,
                LaneMask members) {
  if ((op.inputs.back() & kConstantSlot) != 0) {
    return member_mask(launch, warp, op, 0) == members ? lanes : 0;
  }
  LaneMask found = 0;
  for (const unsigned lane : EachLane{lanes}) {
    if (member_mask(launch, warp, op, lane) == members) found |= lane_bit(lane);
  }
  return found;
}

/// Runs the collective of this kind and member mask, if all of its lanes are waiting.
void resume(const Launch& launch, Warp& warp, const Op& kind, LaneMask members) {
  std::array<Part, kWarpSize> parts;
  std::size_t count = 0;
  LaneMask present = 0;
  for (const Path& path : warp.waiting) {
    const Op& op = launch.program.ops[path.pc];
    if (op.code != kind.code || op.mode != kind.mode || op.combine != kind.combine) continue;
    const LaneMask lanes = naming(launch, warp, op, path.lanes, members);
    if (lanes != 0) parts[count++] = {&op, lanes};
    present |= lanes;
  }
  if (present != (members & warp.live)) return;
  run(launch, warp, {parts.data(), count}, present);
  for (Path& path : warp.waiting) {
    join(warp.ready, path.at(path.pc + 1, path.lanes & present));
    path.lanes &= ~present;
  }
}

void run_whole_warp(Launch& launch, Warp& warp, const Op& op) {
  if (op.code == Op::Code::LoadMatrix) return load_matrix(launch, warp, op);
  compute(launch, warp, op, kAllLanes);
}

}  // namespace

bool try_collective(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  launch.require_defined(warp, op, launch.read(warp, op.inputs.back()), lanes, "a member mask");
  const LaneMask members = member_mask(launch, warp, op, first_lane(lanes));
  if ((members & warp.live) == lanes && naming(launch, warp, op, lanes, members) == lanes) {
    run(launch, warp, std::array{Part{&op, lanes}}, lanes);
    return true;
  }
  for (const unsigned lane : EachLane{lanes}) {
    const LaneMask own = member_mask(launch, warp, op, lane);
    if (has_lane(own, lane)) continue;
    launch.stop(Report::Kind::WrongMask,
                "lane " + std::to_string(lane) + " is not in its member mask " + hexadecimal(own),
                warp, lane, op);
  }
  return false;
}

void resume_collectives(Launch& launch, Warp& warp) {
  for (Path& path : warp.waiting) {
    const Op& op = launch.program.ops[path.pc];
    if (op.code == Op::Code::Collective) {
      for (LaneMask rest = path.lanes; rest != 0; rest &= path.lanes) {
        const LaneMask members = member_mask(launch, warp, op, first_lane(rest));
        rest &= ~naming(launch, warp, op, rest, members);
        resume(launch, warp, op, members);
      }
    } else if (!is_barrier(op) && path.lanes == kAllLanes) {
      run_whole_warp(launch, warp, op);
      join(warp.ready, path.at(path.pc + 1, std::exchange(path.lanes, 0)));
    }
  }
  std::erase_if(warp.waiting, [](const Path& path) { return path.lanes == 0; });
}

}  // namespace myelin::sim
