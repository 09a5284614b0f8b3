#include "sim/mutation/operators.hpp"

#include <bit>

#include "sim/mutation/edit.hpp"

namespace myelin::sim::mutation {
namespace {

using ptx::Function;
using ptx::Operand;
using Kind = Operand::Kind;
using Result = std::optional<Replacement>;

Result boundary(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(edit.is({"setp", "set"}) && edit.exchange({{"lt", "le"},
                                                                 {"gt", "ge"},
                                                                 {"lo", "ls"},
                                                                 {"hi", "hs"},
                                                                 {"ltu", "leu"},
                                                                 {"gtu", "geu"}}));
}

Result negate(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(edit.is({"setp", "set"}) && edit.exchange({{"eq", "ne"},
                                                                 {"lt", "ge"},
                                                                 {"gt", "le"},
                                                                 {"lo", "hs"},
                                                                 {"hi", "ls"},
                                                                 {"equ", "neu"},
                                                                 {"ltu", "geu"},
                                                                 {"gtu", "leu"},
                                                                 {"num", "nan"}}));
}

Operand number(const Edit& edit, double value) {
  if (!edit.is_float()) return integer(static_cast<std::uint64_t>(value));
  return {Kind::Double, "", std::bit_cast<std::uint64_t>(value)};
}

/// Integers move by one, and floats by one in the last place. The neighbours of a float zero would
/// be flushed, so it becomes 1 or the other zero.
template <int Step>
Result move_constants(const Function& function, std::size_t index) {
  Edit edit(function, index);
  // These take sizes and names that PTX fixes, and a shuffle's lane has an operator of its own.
  if (edit.type() == "pred" || edit.is({"bar", "barrier", "shfl", "vote", "match", "redux", "ld",
                                        "nanosleep", "cp", "call"})) {
    return std::nullopt;
  }
  bool changed = false;
  for (Operand& operand : edit.operands) {
    if (operand.kind != Kind::Integer && operand.kind != Kind::Float &&
        operand.kind != Kind::Double) {
      continue;
    }
    changed = true;
    const std::uint64_t sign = std::uint64_t{1} << (operand.kind == Kind::Float ? 31 : 63);
    if (operand.kind == Kind::Integer || (operand.value & ~sign) != 0) {
      operand.value += static_cast<std::uint64_t>(Step);
    } else if (Step < 0) {
      operand.value ^= sign;
    } else {
      operand = {Kind::Double, "", std::bit_cast<std::uint64_t>(1.0)};
    }
  }
  return edit.done_if(changed);
}

Result add_sub(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(edit.is({"add", "sub", "addc", "subc"}) &&
                      edit.exchange({{"add", "sub"}, {"addc", "subc"}}));
}

Result drop_factor(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (!edit.is({"mul", "mad", "fma", "mul24", "mad24"})) return std::nullopt;
  edit.operands.at(2) = number(edit, 1);
  return edit.done_if(true);
}

Result drop_addend(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (!edit.is({"mad", "fma", "mad24", "dp4a", "dp2a", "mma"})) return std::nullopt;
  Operand& addend = edit.operands.at(3);
  if (addend.kind == Kind::Vector) {
    std::ranges::fill(addend.parts, integer(0));
  } else {
    addend = integer(0);
  }
  return edit.done_if(true);
}

Result divide(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(edit.is_float() ? edit.change({{"div", "mul"}})
                                      : edit.exchange({{"div", "rem"}}));
}

Result logic(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(
      edit.change({{"and", "or"}, {"or", "and"}, {"xor", "or"}, {"all", "any"}, {"any", "all"}}));
}

Result shift(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (edit.is({"shf"})) return edit.done_if(edit.exchange({{"l", "r"}}));
  if (!edit.exchange({{"shl", "shr"}})) return std::nullopt;
  edit.words.back()[0] = 'b';
  return edit.done_if(true);
}

Result min_max(const Function& function, std::size_t index) {
  Edit edit(function, index);
  return edit.done_if(edit.exchange({{"min", "max"}}));
}

Result drop_unary(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (!edit.is({"neg", "not", "abs", "brev", "popc", "clz", "bfind", "sqrt", "rcp"})) return {};
  return edit.keep(1);
}

Result drop_sign(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (edit.is({"ld", "mma", "dp4a"}) && !edit.has({"param"})) {
    return edit.done_if(edit.is({"dp4a"}) ? edit.change({{"s32", "u32"}})
                                          : edit.change({{"s8", "u8"}, {"s16", "u16"}}));
  }
  if (!edit.is({"cvt", "shr", "min", "max"}) || !edit.type().starts_with('s')) return std::nullopt;
  edit.words.back()[0] = 'u';
  return edit.done_if(true);
}

Result rounding(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (edit.exchange({{"rn", "rz"}, {"rni", "rzi"}, {"rm", "rp"}, {"rmi", "rpi"}})) {
    return edit.done_if(true);
  }
  edit.words.insert(edit.words.begin() + 1, "rz");
  return edit.done_if(edit.is({"add", "sub", "mul"}) && edit.is_float());
}

Result flush(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (std::erase(edit.words, "ftz") != 0) return edit.done_if(true);
  edit.words.insert(edit.words.end() - 1, "ftz");
  return edit.done_if(edit.is({"add", "sub", "mul", "fma", "div", "sqrt"}) && edit.type() == "f32");
}

Result split_fma(const Function& function, std::size_t index) {
  Edit product(function, index);
  if (!product.is({"fma", "mad"}) || !product.is_float()) return std::nullopt;
  Edit sum = product;
  product.words[0] = "mul";
  product.operands = {scratch(), sum.operands.at(1), sum.operands.at(2)};
  sum.words[0] = "add";
  sum.operands = {sum.operands[0], scratch(), sum.operands.at(3)};
  return Replacement{product.instruction(), sum.instruction()};
}

bool writes(const ptx::Instruction& instruction, const Operand& operand) {
  if (instruction.operands.empty() || operand.kind != Kind::Name) return false;
  const Operand& result = instruction.operands[0];
  const auto is_it = [&](const Operand& each) {
    return each.kind == Kind::Name && each.name == operand.name;
  };
  return is_it(result) || std::ranges::any_of(result.parts, is_it);
}

/// The multiplication that surely gave `value` to instruction `index`, if its factors still stand.
const ptx::Instruction* product_behind(const Function& function, std::size_t index,
                                       const Operand& value) {
  for (std::size_t i = index; i > 0; --i) {
    if (std::ranges::any_of(function.labels, [&](const auto& label) { return label.second == i; }))
      return nullptr;
    const ptx::Instruction& source = function.body[i - 1];
    if (!writes(source, value)) continue;
    if (!source.mnemonic.starts_with("mul.") || !source.guard.empty()) return nullptr;
    const bool overwritten = std::ranges::any_of(
        std::span(function.body).subspan(i - 1, index - i + 1), [&](const auto& between) {
          return writes(between, source.operands.at(1)) || writes(between, source.operands.at(2));
        });
    return overwritten ? nullptr : &source;
  }
  return nullptr;
}

Result fuse_mul_add(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (!edit.is({"add"}) || !edit.is_float()) return std::nullopt;
  for (const std::size_t side : {1, 2}) {
    const ptx::Instruction* product = product_behind(function, index, edit.operands.at(side));
    if (product == nullptr) continue;
    edit.words[0] = "fma";
    if (!edit.has({"rn", "rz", "rm", "rp"})) edit.words.insert(edit.words.begin() + 1, "rn");
    edit.operands = {edit.operands[0], product->operands[1], product->operands[2],
                     edit.operands.at(3 - side)};
    return edit.done_if(true);
  }
  return std::nullopt;
}

Result swap_operands(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (edit.is({"sub", "div", "rem", "prmt", "shf", "bfi", "selp", "slct", "copysign"})) {
    std::swap(edit.operands.at(1), edit.operands.at(2));
  } else if (edit.is({"fma", "mad"}) && !edit.has({"wide"})) {
    std::swap(edit.operands.at(2), edit.operands.at(3));
  } else if (edit.is({"mma"})) {
    std::ranges::reverse(edit.operands.at(1).parts);
  } else {
    return std::nullopt;
  }
  return edit.done_if(true);
}

Result shuffle_lane(const Function& function, std::size_t index) {
  Edit shuffle(function, index);
  if (!shuffle.is({"shfl"})) return std::nullopt;
  Edit lane = shuffle;
  lane.words = {"xor", "b32"};
  lane.operands = {scratch(), std::exchange(shuffle.operands.at(2), scratch()), integer(1)};
  return Replacement{lane.instruction(), shuffle.instruction()};
}

/// A guard, a selection or a clamp always goes one way.
template <bool Holds>
Result force_guard(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (edit.is({"selp", "min", "max"})) return edit.keep(Holds ? 1 : 2);
  ptx::Instruction instruction = function.body[index];
  if (std::exchange(instruction.guard, "").empty()) return std::nullopt;
  instruction.guard_negated = false;
  return Holds ? Replacement{instruction} : Replacement{};
}

Result dropped_if(bool applies) { return applies ? Result(Replacement{}) : std::nullopt; }

Result drop_barrier(const Function& function, std::size_t index) {
  const Edit edit(function, index);
  return dropped_if(edit.is({"bar", "barrier", "membar", "fence"}) && !edit.has({"red"}));
}

Result drop_wait(const Function& function, std::size_t index) {
  return dropped_if(Edit(function, index).has({"wait_group", "wait_all"}));
}

Result late_wait(const Function& function, std::size_t index) {
  Edit edit(function, index);
  if (!edit.has({"wait_group"})) return std::nullopt;
  ++edit.operands.at(0).value;
  return edit.done_if(true);
}

Result drop_store(const Function& function, std::size_t index) {
  const Edit edit(function, index);
  return dropped_if((edit.is({"st", "red"}) && !edit.has({"param"})) ||
                    (edit.is({"cp"}) && edit.has({"global"})));
}

constexpr Operator kOperators[] = {{"boundary", boundary},
                                   {"negate", negate},
                                   {"constant-up", move_constants<1>},
                                   {"constant-down", move_constants<-1>},
                                   {"add-sub", add_sub},
                                   {"drop-factor", drop_factor},
                                   {"drop-addend", drop_addend},
                                   {"divide", divide},
                                   {"logic", logic},
                                   {"shift", shift},
                                   {"min-max", min_max},
                                   {"drop-unary", drop_unary},
                                   {"drop-sign", drop_sign},
                                   {"rounding", rounding},
                                   {"flush", flush},
                                   {"split-fma", split_fma},
                                   {"fuse-mul-add", fuse_mul_add},
                                   {"swap-operands", swap_operands},
                                   {"shuffle-lane", shuffle_lane},
                                   {"guard-true", force_guard<true>},
                                   {"guard-false", force_guard<false>},
                                   {"drop-barrier", drop_barrier},
                                   {"drop-wait", drop_wait},
                                   {"late-wait", late_wait},
                                   {"drop-store", drop_store}};

}  // namespace

std::span<const Operator> operators() { return kOperators; }

void replace(Function& function, const std::map<std::size_t, Replacement>& replacements) {
  std::vector<ptx::Instruction> body;
  std::vector<std::size_t> moved_to;
  for (std::size_t i = 0; i < function.body.size(); ++i) {
    moved_to.push_back(body.size());
    if (const auto found = replacements.find(i); found != replacements.end()) {
      body.insert(body.end(), found->second.begin(), found->second.end());
    } else {
      body.push_back(std::move(function.body[i]));
    }
  }
  moved_to.push_back(body.size());
  for (auto& label : function.labels) label.second = moved_to[label.second];
  function.body = std::move(body);
  function.variables.push_back({std::string(kScratch), ptx::Space::Register, "b64"});
}

}  // namespace myelin::sim::mutation
