#include <nanobind/stl/filesystem.h>

#include <mutex>

#include <myelin/network.hpp>

#include "spiking.hpp"

namespace myelin::python {
namespace {

struct Runner {
  Place place;
  SpikingModel model;
  Network network;
  std::mutex turn = {};
};

void make_network(Runner* made, const std::filesystem::path& file, std::size_t batch,
                  std::optional<double> dt, std::string_view rule, bool multi_spike, float floor,
                  bool exponential_decay, const Place* given) {
  Call call("Network", given);
  const NetworkOptions options{
      batch, dt, exponential_decay, call.choose("rule", rule, kResetRules), multi_spike, floor};
  const Place& place = call.place();
  const GilReleased released;
  const SpikingModel model(file);
  new (made) Runner{place, model, Network(place.context, model, options)};
}

Shape ticks_of(const ModelNode& node, std::size_t ticks, std::size_t batch) {
  return with_tail({ticks, batch}, node.shape, 0);
}

Varying run(Runner& self, const Arrays& inputs, const Arrays& out) {
  Call call("Network.run", &self.place, out);
  const SpikingModel& model = self.model;
  const std::size_t batch = self.network.options().batch;
  const nb::tuple given =
      nb::isinstance<nb::tuple>(inputs) ? nb::borrow<nb::tuple>(inputs) : nb::make_tuple(inputs);
  if (given.size() != model.inputs().size())
    call.refuse("the graph has ", model.inputs().size(), " inputs, but there are ", given.size(),
                " arrays");

  std::vector<DeviceSignal> signals;
  std::size_t ticks = 0;
  for (const std::size_t index : model.inputs()) {
    const ModelNode& node = model.nodes()[index];
    const InputSignal in =
        signal_of(call, node.name.c_str(), given[signals.size()], node.shape.size());
    if (signals.empty() && !in.shape.empty()) ticks = in.shape[0];
    if (in.shape != ticks_of(node, ticks, batch)) {
      call.refuse(node.name, " has the shape ", describe(in.shape), ", but must have ticks, batch ",
                  "and the node's own: ", describe(ticks_of(node, ticks, batch)));
    }
    signals.push_back(static_cast<const DeviceSignal&>(in));
  }
  std::vector<DeviceProbe> probes;
  probes.reserve(model.outputs().size());
  for (const std::size_t index : model.outputs())
    probes.push_back(
        {index, call.output<float>("out", ticks_of(model.nodes()[index], ticks, batch))});
  return call.run<Varying>([&](Stream& on) {
    const std::scoped_lock lock(self.turn);
    self.network.run(on, signals, ticks, probes);
    // The next run, or a reset, may be on another stream.
    on.synchronize();
  });
}

using Shapes = nb::typed<nb::dict, nb::str, nb::typed<nb::tuple, int, nb::ellipsis>>;

Shapes shapes_of(const SpikingModel& model, const std::vector<std::size_t>& indices) {
  Shapes shapes;
  for (const std::size_t index : indices) {
    const ModelNode& node = model.nodes()[index];
    nb::list sizes;
    for (const std::size_t size : node.shape) sizes.append(size);
    shapes[node.name.c_str()] = nb::tuple(sizes);
  }
  return shapes;
}

void reset(Runner& self) {
  const GilReleased released;
  const std::scoped_lock lock(self.turn);
  self.network.reset();
}

}  // namespace

void bind_network(nb::module_& module) {
  nb::class_<Runner>(module, "Network",
                     "A NIR graph or a Spikenaut model, with the state of a batch.")
      .def("__init__", make_network, "file"_a, nb::kw_only(), "batch"_a = 1, "dt"_a = nb::none(),
           "rule"_a = "value", "multi_spike"_a = false, "floor"_a = NetworkOptions().floor,
           "exponential_decay"_a = false, "context"_a = nb::none(),
           "At rest, and by default on the CPU. A graph stores neither its time step nor its "
           "reset's\n"
           "`rule`, which is value, subtract or snntorch.")
      .def("run", run, "inputs"_a, nb::kw_only(), "out"_a = nb::none(),
           "Goes on for the ticks of inputs[ticks, batch, ...], waits, and gives the outputs as\n"
           "float32. Several inputs or outputs are a tuple, ordered as `inputs` and `outputs`.")
      .def_prop_ro(
          "inputs", [](const Runner& self) { return shapes_of(self.model, self.model.inputs()); },
          "The shape of a sample, by each input's name.")
      .def_prop_ro(
          "outputs", [](const Runner& self) { return shapes_of(self.model, self.model.outputs()); },
          "The same for the outputs.")
      .def("reset", reset, "Back to rest.");
}

}  // namespace myelin::python
