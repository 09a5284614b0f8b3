// The module myelin._evidence: the op list, for myelin.oracle and myelin.testing.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include <myelin/verify.hpp>

#include "verify/runs.hpp"
#include "verify/shrink.hpp"

#include "gil.hpp"

namespace myelin::python {
namespace {

namespace nb = nanobind;
using verify::Op;
using verify::Parameter;
using verify::Tensor;
using verify::Values;
using Record = std::vector<std::uint64_t>;
using Contiguous = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// In the order of verify::Dtype.
constexpr std::array kDtypes{"float32", "int8", "uint8", "int32", "uint32", "uint64", "uint16"};

const char* name_of(verify::Dtype dtype) { return kDtypes.at(static_cast<std::size_t>(dtype)); }

nb::object to_array(const Tensor& tensor) {
  nb::object array =
      nb::module_::import_("numpy").attr("empty")(tensor.shape(), name_of(tensor.dtype()));
  std::ranges::copy(tensor.bytes(), static_cast<std::byte*>(nb::cast<nb::ndarray<>>(array).data()));
  return array;
}

nb::dict to_dict(const Values& values) {
  nb::dict all;
  for (const auto& [name, tensor] : values.tensors) all[name.c_str()] = to_array(tensor);
  for (const auto& [name, word] : values.words) all[name.c_str()] = word;
  return all;
}

/// Of words and NumPy arrays.
Values to_values(const nb::dict& all) {
  Values values;
  for (const auto [key, value] : all) {
    const auto name = nb::cast<std::string>(key);
    if (nb::isinstance<nb::str>(value)) {
      values.words[name] = nb::cast<std::string>(value);
      continue;
    }
    const auto dtype = verify::dtype_named(nb::cast<std::string>(value.attr("dtype").attr("name")));
    const auto array = nb::cast<Contiguous>(value);
    Tensor tensor = Tensor::zeros(dtype, {array.shape_ptr(), array.shape_ptr() + array.ndim()});
    std::copy_n(static_cast<const std::byte*>(array.data()), tensor.bytes().size(),
                tensor.bytes().data());
    values.tensors.emplace(name, std::move(tensor));
  }
  return values;
}

nb::dict run_oracle(const Op& op, const nb::dict& given) {
  const Values arguments = op.complete(to_values(given));
  return to_dict(without_gil([&] { return op.oracle(arguments); }));
}

std::pair<nb::dict, Record> draw(const Op& op, std::uint64_t seed, std::uint64_t index) {
  verify::Choices choices(seed + index * verify::kSeedStride);
  const Values arguments = op.complete(op.draw(choices));
  return {to_dict(arguments), choices.record()};
}

/// `results` have the oracle's names, types and shapes.
std::optional<std::string> violation(const Op& op, const nb::dict& arguments,
                                     const nb::dict& results) {
  const auto found = op.spec(op.complete(to_values(arguments)), to_values(results));
  if (!found) return std::nullopt;
  return "outside the spec at index " + std::to_string(found->index) + ": " + found->message;
}

nb::dict shrink(const Op& op, Record record, const nb::callable& fails) {
  return to_dict(verify::shrink(op, std::move(record), [&](const Values& candidate) {
    return nb::cast<bool>(fails(to_dict(candidate)));
  }));
}

void bind(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("help", &Parameter::help)
      .def_ro("ranks", &Parameter::ranks)
      .def_ro("words", &Parameter::words)
      .def_prop_ro("is_required",
                   [](const Parameter& self) { return self.words.empty() && !self.fallback; })
      .def_prop_ro("dtypes",
                   [](const Parameter& self) {
                     std::vector<std::string> names(self.dtypes.size());
                     std::ranges::transform(self.dtypes, names.begin(), name_of);
                     return names;
                   })
      .def_prop_ro("default", [](const Parameter& self) {
        if (!self.words.empty()) return nb::cast(self.words.front());
        return self.fallback ? to_array(*self.fallback) : nb::none();
      });
  nb::class_<Op>(module, "Op")
      .def_ro("name", &Op::name)
      .def_ro("summary", &Op::summary)
      .def_ro("parameters", &Op::parameters)
      .def("oracle", run_oracle)
      .def("draw", draw)
      .def("violation", violation)
      .def("shrink", shrink);
  module.def("ops", [] { return std::vector(verify::OpList::built_in().ops()); });
  module.def("difference", [](const nb::dict& expected, const nb::dict& actual) {
    return verify::difference(to_values(expected), to_values(actual));
  });
  module.def("parse_replay", [](const std::string& text) {
    const verify::Replay replay = verify::parse_replay(text);
    return std::pair(replay.op, to_dict(replay.arguments));
  });
}

}  // namespace
}  // namespace myelin::python

NB_MODULE(_evidence, module) { myelin::python::bind(module); }  // NOLINT: nanobind's macro
