#include <myelin/verify/op_list.hpp>

#include <algorithm>
#include <set>

#include "verify/cases/families.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

template <class Range, class T>
bool holds(const Range& range, const T& value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

/// Of those that the webgpu backend has. Their specs leave integer results no freedom.
constexpr std::string_view kRoundingOps[] = {
    "ternary_gemv", "ternary_gemm", "cosine_batched", "cosine_top_k",   "softmax",
    "lif_step",     "reduce_sum",   "inclusive_scan", "exclusive_scan", "matmul",
    "rms_norm",     "rope",         "silu",           "attention"};

void complete_word(const Parameter& parameter, Values& arguments) {
  const std::string& word =
      arguments.words.emplace(parameter.name, parameter.words.front()).first->second;
  if (arguments.tensors.contains(parameter.name) || !holds(parameter.words, word)) {
    reject(parameter.name, " must be one of ", join(parameter.words, ", "));
  }
}

void complete_tensor(const Parameter& parameter, Values& arguments) {
  if (arguments.words.contains(parameter.name))
    reject(parameter.name, " must be numbers, not a word");
  if (parameter.fallback) arguments.tensors.emplace(parameter.name, *parameter.fallback);
  if (!arguments.tensors.contains(parameter.name))
    reject(parameter.name, " is missing: ", parameter.help);

  const Tensor& tensor = arguments[parameter.name];
  if (!holds(parameter.dtypes, tensor.dtype())) {
    reject(parameter.name, " is ", to_string(tensor.dtype()), ", but must be ",
           join(parameter.dtypes, " or ", [](Dtype dtype) { return to_string(dtype); }));
  }
  if (!holds(parameter.ranks, tensor.shape().size())) {
    reject(parameter.name, " has the shape ", to_string(tensor.shape()), ", but its rank must be ",
           join(parameter.ranks, " or "), ": ", parameter.help);
  }
}

}  // namespace

const Parameter& Op::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  if (found == parameters.end()) {
    reject(name, " has no argument '", wanted, "'; it takes ",
           join(parameters, ", ", &Parameter::name));
  }
  return *found;
}

Values Op::complete(Values arguments) const {
  for (const auto& given : arguments.tensors) parameter(given.first);
  for (const auto& given : arguments.words) parameter(given.first);
  for (const Parameter& each : parameters) {
    (each.words.empty() ? complete_tensor : complete_word)(each, arguments);
  }
  return arguments;
}

OpList OpList::built_in() {
  OpList list;
  add_ternary_packing_cases(list);
  add_ternary_product_cases(list);
  add_similarity_cases(list);
  add_routing_cases(list);
  add_spiking_cases(list);
  add_sat_cases(list);
  add_primitives_cases(list);
  add_transformer_cases(list);
  for (Op& op : list.ops_) op.rounds = holds(kRoundingOps, op.name);
  return list;
}

void OpList::add(Op op) {
  if (!op.draw || !op.oracle || !op.run)
    reject("the op '", op.name, "' needs draw, oracle and run");
  if (std::ranges::find(ops_, op.name, &Op::name) != ops_.end()) {
    reject("the op '", op.name, "' is in the list already");
  }
  ops_.push_back(std::move(op));
}

const Op& OpList::at(std::string_view name) const {
  const auto found = std::ranges::find(ops_, name, &Op::name);
  if (found == ops_.end())
    reject("there is no op '", name, "'; the ops are ", join(ops_, ", ", &Op::name));
  return *found;
}

std::vector<const Op*> OpList::select(const std::vector<std::string>& names) const {
  std::set<std::string> known;
  for (const Op& op : ops_) known.insert({op.name, op.family});
  for (const std::string& name : names) {
    if (!known.contains(name)) {
      reject("there is no op or family '", name, "'; there are ", join(known, ", "));
    }
  }
  std::vector<const Op*> chosen;
  for (const Op& op : ops_) {
    if (names.empty() || holds(names, op.name) || holds(names, op.family)) chosen.push_back(&op);
  }
  return chosen;
}

}  // namespace myelin::verify
