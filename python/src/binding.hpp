// What the families' bindings share.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <myelin/myelin.hpp>

#include "call.hpp"

namespace myelin::python {

using nb::literals::operator""_a;
using Optional = std::optional<Array>;

template <class... Results>
using Tuple = nb::typed<nb::tuple, Results...>;
using Pair = Tuple<Like, Like>;

/// Results whose type depends on the arguments' values.
class Varying : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Varying, object, "typing.Any", is_anything)
};

/// Binds `op`, with the keywords `context`, and `out` if it has results. `names` has an
/// nb::kw_only.
template <class Results, class... Arguments, class... Names>
void def_op(nb::module_& module, const char* name, Results (*op)(Call&, Arguments...),
            const char* doc, const Names&... names) {
  if constexpr (std::is_void_v<Results>) {
    const auto bound = [name, op](Arguments... arguments, const Place* place) {
      Call call(name, place);
      op(call, arguments...);
    };
    module.def(name, bound, names..., "context"_a = nb::none(), doc);
  } else {
    const auto bound = [name, op](Arguments... arguments, const Arrays& out, const Place* place) {
      Call call(name, place, out);
      return op(call, arguments...);
    };
    module.def(name, bound, names..., "out"_a = nb::none(), "context"_a = nb::none(), doc);
  }
}

/// A NumPy array of a copy.
template <class T>
Varying to_numpy(const std::vector<T>& values, const Shape& shape) {
  nb::object array = new_array({}, shape, dtype_of<T>().name);
  std::ranges::copy(values, nb::cast<nb::ndarray<T>>(array).data());
  return nb::steal<Varying>(array.release());
}

/// Builds an object on the call's stream, and waits, so that any other stream may use it.
template <class Make>
auto prepare(Call& call, const Make& make) {
  std::optional<std::invoke_result_t<Make, Stream&>> made;
  call.run([&](Stream& stream) {
    made.emplace(make(stream));
    stream.synchronize();
  });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): run throws, or has filled it.
  return Prepared<std::invoke_result_t<Make, Stream&>>{call.place(), std::move(*made)};
}

void bind_ternary(nb::module_& module);
void bind_similarity(nb::module_& module);
void bind_routing(nb::module_& module);
void bind_signals(nb::module_& module);
void bind_neurons(nb::module_& module);
void bind_network(nb::module_& module);
void bind_sat(nb::module_& module);
void bind_primitives(nb::module_& module);
void bind_transformer(nb::module_& module);

}  // namespace myelin::python
