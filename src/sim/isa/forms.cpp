#include "sim/isa/forms.hpp"

#include "sim/isa/mnemonic.hpp"

namespace myelin::sim::isa {
namespace {

bool has_operands(const Form& form, std::size_t outputs, std::size_t inputs) {
  return form.outputs.size() == outputs && form.inputs.size() == inputs;
}

}  // namespace

std::optional<Form> find_form(std::string_view mnemonic, std::size_t outputs, std::size_t inputs) {
  const Mnemonic whole(mnemonic, outputs, inputs);
  for (const std::span<const Opcode> topic :
       {move_opcodes(), integer_opcodes(), logic_opcodes(), compare_opcodes(), convert_opcodes(),
        float_opcodes(), bit_field_opcodes(), carry_opcodes(), approximate_opcodes(),
        matrix_opcodes()}) {
    for (const Opcode& opcode : topic) {
      if (opcode.name != whole.opcode()) continue;
      Mnemonic rest = whole;
      MaybeForm form = opcode.decode(rest);
      if (form && rest.all_taken() && has_operands(*form, outputs, inputs)) return form;
    }
  }
  return std::nullopt;
}

}  // namespace myelin::sim::isa
