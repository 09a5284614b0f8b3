// Decodes branches, calls, barriers, and what the lanes of a warp do together.
#include <map>

#include "sim/machine/decoder.hpp"

namespace myelin::sim {
namespace {

using Code = Op::Code;
using Kind = ptx::Operand::Kind;

constexpr isa::Type kPredicate = {isa::Type::Kind::Predicate, 1};

void decode_branch(Decoding& d) {
  d.take("uni");
  d.op.code = Code::Branch;
  d.op.targets = {d.symbols.label(d.operand(0).name)};
}

void decode_indexed_branch(Decoding& d) {
  d.take("uni");
  const auto& lists = d.symbols.function().branch_targets;
  const auto list = lists.find(d.operand(1).name);
  require(d.take("idx") && list != lists.end());
  d.op.code = Code::IndexedBranch;
  d.symbols.add_input(d.op, d.operand(0));
  for (const std::string& label : list->second) d.op.targets.push_back(d.symbols.label(label));
}

std::vector<Extent> frame_extents(const Decoding& d, const ptx::Operand& list) {
  std::vector<Extent> extents;
  for (const ptx::Operand& part : list.parts) {
    const Symbol symbol = required(d.symbols.variable(part.name));
    require(symbol.space == ptx::Space::Local);
    extents.push_back({symbol.address, symbol.bytes});
  }
  return extents;
}

void decode_call(Decoding& d) {
  d.take("uni");
  Signature signature;
  std::size_t next = 0;
  if (d.operand(0).kind == Kind::List) signature.results = frame_extents(d, d.operand(next++));
  const ptx::Operand& callee = d.operand(next++);
  if (next < d.operand_count()) signature.arguments = frame_extents(d, d.operand(next));

  const ptx::Function* function = d.symbols.module().function(callee.name);
  if (function == nullptr || function->has_body) {
    d.op.code = Code::Call;
    d.symbols.add_input(d.op, callee);
  } else if (callee.name == "vprintf" && signature.arguments.size() == 2) {
    d.op.code = Code::Print;
  } else if (callee.name == "__assertfail" && signature.arguments.size() == 5) {
    d.op.code = Code::AssertFail;
  } else {
    throw ptx::Unsupported("the function " + callee.name + " is not in this module");
  }
  std::vector<Signature>& calls = d.symbols.program().calls;
  d.op.detail = static_cast<std::uint32_t>(calls.size());
  calls.push_back(std::move(signature));
}

void decode_return(Decoding& d) {
  d.take("uni");
  d.op.code = d.symbols.function().is_kernel ? Code::Exit : Code::Return;
}

/// The result first, then `inputs` operands of which the last is the member mask.
void decode_collective(Decoding& d, Mode mode, std::size_t inputs, isa::Type first = {}) {
  require(d.take("sync") && d.operand_count() == inputs + 1);
  d.op.code = Code::Collective;
  d.op.mode = mode;
  d.add_outputs(0);
  require(!d.op.outputs.empty() && d.op.outputs.size() <= 2);
  for (std::size_t i = 1; i <= inputs; ++i) {
    d.symbols.add_input(d.op, d.operand(i), i == 1 ? first : isa::Type{});
  }
}

void decode_shuffle(Decoding& d) {
  require(d.take("b32"));
  const auto mode = d.choose<Mode>({{"up", Mode::ShuffleUp},
                                    {"down", Mode::ShuffleDown},
                                    {"bfly", Mode::ShuffleButterfly},
                                    {"idx", Mode::ShuffleIndex}});
  decode_collective(d, required(mode), 4);
}

void decode_vote(Decoding& d) {
  d.take_any({"pred", "b32"});
  const auto mode = d.choose<Mode>(
      {{"all", Mode::All}, {"any", Mode::Any}, {"uni", Mode::Uniform}, {"ballot", Mode::Ballot}});
  decode_collective(d, required(mode), 2, kPredicate);
}

void decode_match(Decoding& d) {
  d.op.bytes = required(d.choose<std::uint32_t>({{"b32", 4}, {"b64", 8}}));
  const auto mode = d.choose<Mode>({{"any", Mode::MatchAny}, {"all", Mode::MatchAll}});
  decode_collective(d, required(mode), 2);
}

void decode_reduction(Decoding& d) {
  const std::string_view type = d.take_any({"u32", "s32", "b32"});
  d.op.combine = isa::find_atomic(d.take_any({"add", "min", "max", "and", "or", "xor"}), type);
  require(d.op.combine != nullptr);
  decode_collective(d, Mode::Reduce, 2);
}

void decode_barrier(Decoding& d) {
  if (d.take("warp")) {
    require(d.take("sync"));
    d.op.code = Code::Collective;
    d.symbols.add_input(d.op, d.operand(0));
    return;
  }
  d.take("cta");
  d.op.aligned = d.take("aligned") || d.opcode() == "bar";
  const std::string_view action = d.take_any({"sync", "arrive", "red"});
  require(!action.empty());
  d.op.code = action == "arrive" ? Code::BarrierArrive : Code::Barrier;
  const std::size_t reduces = action == "red" ? 1 : 0;
  d.symbols.add_input(d.op, d.operand(reduces));
  if (d.operand_count() == 2 + 2 * reduces) {
    d.symbols.add_input(d.op, d.operand(reduces + 1));
  } else {
    require(d.operand_count() == 1 + 2 * reduces);
    d.op.inputs.push_back(d.symbols.constant(0));
  }
  if (reduces == 0) return;
  d.take_any({"pred", "u32"});
  d.op.mode =
      required(d.choose<Mode>({{"and", Mode::All}, {"or", Mode::Any}, {"popc", Mode::Count}}));
  d.symbols.add_output(d.op, d.operand(0));
  d.symbols.add_input(d.op, d.operand(d.operand_count() - 1), kPredicate);
}

void decode_active_mask(Decoding& d) {
  require(d.take("b32"));
  d.op.code = Code::ActiveMask;
  d.symbols.add_output(d.op, d.operand(0));
}

void decode_sleep(Decoding& d) {
  require(d.take("u32"));
  d.op.code = Code::Sleep;
}

}  // namespace

bool decode_control(Decoding& decoding) {
  // Never destroyed, since a program may launch a kernel from a static destructor.
  static const auto& decoders = *new std::map<std::string_view, void (*)(Decoding&)>{
      {"bra", decode_branch},
      {"brx", decode_indexed_branch},
      {"call", decode_call},
      {"ret", decode_return},
      {"exit", [](Decoding& d) { d.op.code = Code::Exit; }},
      {"trap", [](Decoding& d) { d.op.code = Code::Trap; }},
      {"shfl", decode_shuffle},
      {"vote", decode_vote},
      {"match", decode_match},
      {"redux", decode_reduction},
      {"bar", decode_barrier},
      {"barrier", decode_barrier},
      {"activemask", decode_active_mask},
      {"nanosleep", decode_sleep}};
  const auto found = decoders.find(decoding.opcode());
  if (found == decoders.end()) return false;
  found->second(decoding);
  return true;
}

}  // namespace myelin::sim
