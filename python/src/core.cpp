// The module myelin._core: contexts, errors, and the families.
#include "binding.hpp"

namespace myelin::python {
namespace {

void open_place(Place* place, std::string_view backend, int device, std::size_t threads) {
  const std::optional<Backend> named = backend_named(backend);
  if (!named && backend != "auto") {
    detail::refuse("Context: there is no backend '", backend,
                   "'; there are auto, cpu, cuda, sim and webgpu");
  }
  const Context context = without_gil(
      [&] { return Context({.backend = named, .device = device, .cpu_threads = threads}); });
  new (place) Place{context, context.backend() == Backend::Cuda ? device : kHost};
}

std::optional<std::string_view> fallback_reason(const Place& place) {
  const auto& fallback = place.context.capabilities().fallback;
  return fallback ? std::optional(to_string(fallback->reason)) : std::nullopt;
}

void raise_error(const std::exception_ptr& thrown, void* /*payload*/) {
  constexpr std::array kKinds{"invalid_input", "unavailable", "out_of_memory", "launch", "driver"};
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const bool is_input = error.kind() == Error::Kind::InvalidInput;
    const nb::object type =
        nb::module_::import_("myelin._errors").attr(is_input ? "InvalidInput" : "Error");
    const auto reason = error.reason();
    // A message may quote a file's bytes.
    const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
    const nb::object raised = type(text, kKinds.at(static_cast<std::size_t>(error.kind())),
                                   reason ? std::optional(to_string(*reason)) : std::nullopt);
    PyErr_SetObject(type.ptr(), raised.ptr());
  }
}

void bind_runtime(nb::module_& module) {
  nb::register_exception_translator(raise_error);
  module.attr("__version__") = version();
  nb::class_<Place>(module, "Context",
                    "A backend and its device. Without one, a call runs where its arrays lie.")
      .def("__init__", open_place, "backend"_a = "auto", nb::kw_only(), "device"_a = 0,
           "threads"_a = 0,
           "`backend` is cpu, cuda, sim, webgpu, or auto for CUDA if it works and else the CPU.\n"
           "`threads` are those of cpu; 0 is one a core.")
      .def_prop_ro(
          "backend", [](const Place& self) { return to_string(self.context.backend()); },
          "The backend that computes.")
      .def_prop_ro(
          "device_name", [](const Place& self) { return self.context.capabilities().device_name; },
          "The name of its device.")
      .def_prop_ro("fallback_reason", fallback_reason, "Why auto did not choose CUDA, or None.")
      .def("__repr__", [](const Place& self) {
        return detail::concat("<myelin.Context ", to_string(self.context.backend()), ": ",
                              self.context.capabilities().device_name, '>');
      });
}

}  // namespace
}  // namespace myelin::python

NB_MODULE(_core, module) {  // NOLINT: nanobind's macro
  using namespace myelin::python;
  // Objects that a program's globals still hold at exit are no fault of ours.
  nb::set_leak_warnings(false);
  for (const auto bind :
       {bind_runtime, bind_ternary, bind_similarity, bind_routing, bind_signals, bind_neurons,
        bind_network, bind_sat, bind_primitives, bind_transformer}) {
    bind(module);
  }
}
