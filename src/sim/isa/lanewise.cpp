#include "sim/isa/lanewise.hpp"

#include <algorithm>

namespace myelin::sim::isa {

Form make_form(Compute compute, U32 detail, Type output, std::span<const Type> inputs) {
  return {compute, detail, {output}, {inputs.begin(), inputs.end()}};
}

Form with_type(Form form, Type type, std::size_t inputs) {
  form.outputs[0] = type;
  std::fill_n(form.inputs.begin(), std::min(inputs, form.inputs.size()), type);
  return form;
}

}  // namespace myelin::sim::isa
