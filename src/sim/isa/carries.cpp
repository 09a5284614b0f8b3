// Extended precision: add, sub and mad that read or write the carry flag.
#include "sim/isa/lanewise.hpp"

namespace myelin::sim::isa {
namespace {

enum class Operation : U8 { Add, Subtract, MultiplyLow, MultiplyHigh };

struct Chain {
  Operation operation;
  U8 written_inputs;
  bool reads_carry;
  bool writes_carry;
};

/// The bits above T's are zero unless there is a carry or a borrow.
template <class T>
U128 without_wrapping(Operation operation, T a, T b, T c, bool carry) {
  const auto widen = [](auto x) { return U128{static_cast<std::make_unsigned_t<T>>(x)}; };
  if (operation == Operation::Add) return widen(a) + widen(b) + widen(carry);
  if (operation == Operation::Subtract) return widen(a) - widen(b) - widen(carry);
  const U128 half =
      operation == Operation::MultiplyLow ? widen(widen(a) * widen(b)) : widen(multiply_high(a, b));
  return half + widen(c) + widen(carry);
}

template <class T>
void compute(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto chain = std::bit_cast<Chain>(detail);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto input = [&](unsigned index) { return from_lane<T>((*inputs[index])[lane]); };
    const bool carry = chain.reads_carry && (input(chain.written_inputs) & 1) != 0;
    const U128 result = without_wrapping(chain.operation, input(0), input(1),
                                         input(chain.written_inputs - 1), carry);
    (*outputs[0])[lane] = to_lane(static_cast<T>(result));
    if (chain.writes_carry) (*outputs[1])[lane] = to_lane(result >> kBits<T> != 0);
  }
}

std::optional<Operation> take_operation(Mnemonic& m) {
  if (m.opcode().starts_with("add")) return Operation::Add;
  if (m.opcode().starts_with("sub")) return Operation::Subtract;
  if (m.take("lo")) return Operation::MultiplyLow;
  if (m.take("hi")) return Operation::MultiplyHigh;
  return std::nullopt;
}

MaybeForm decode(Mnemonic& m) {
  const std::optional<Operation> operation = take_operation(m);
  if (!operation) return std::nullopt;
  const Chain chain{.operation = *operation,
                    .written_inputs = m.opcode().starts_with("mad") ? U8{3} : U8{2},
                    .reads_carry = m.opcode().ends_with('c'),
                    .writes_carry = m.take("cc")};
  if (!chain.reads_carry && !chain.writes_carry) return std::nullopt;
  return for_integer(m.take_type(), [&]<class T>(T) -> MaybeForm {
    if constexpr (sizeof(T) >= 4) {
      return Form{.compute = compute<T>,
                  .detail = std::bit_cast<U32>(chain),
                  .outputs = {type_of<T>()},
                  .inputs = std::vector(chain.written_inputs, type_of<T>()),
                  .writes_carry = chain.writes_carry,
                  .reads_carry = chain.reads_carry};
    }
    return std::nullopt;
  });
}

constexpr Opcode kOpcodes[] = {{"add", decode},  {"addc", decode}, {"sub", decode},
                               {"subc", decode}, {"mad", decode},  {"madc", decode}};

}  // namespace

std::span<const Opcode> carry_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
