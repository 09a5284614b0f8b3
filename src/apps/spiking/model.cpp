#include <algorithm>
#include <cmath>

#include "apps/spiking/access.hpp"
#include "formats/error.hpp"
#include "formats/spiking/hdf5.hpp"
#include "formats/spiking/mem.hpp"
#include "formats/spiking/nir.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"

namespace myelin {

struct SpikingModel::Parts {
  formats::Graph graph;
  std::vector<ModelNode> nodes = {};
  std::vector<std::size_t> inputs = {};
  std::vector<std::size_t> outputs = {};
};

namespace {

using formats::NodeKind;

formats::Graph read_graph(const std::filesystem::path& path, const MemOptions& options) try {
  if (formats::names_mem_model(path)) {
    if (!std::ranges::all_of(options.bias, [](float value) { return std::isfinite(value); })) {
      detail::refuse("the bias must be finite");
    }
    return formats::mem_graph(formats::read_mem_model(path), options.default_neurons, options.bias);
  }
  if (options.default_neurons || !options.bias.empty()) {
    detail::refuse("default neurons and a bias are for .mem models; a NIR graph has its own");
  }
  const formats::InputFile file(path);
  const formats::Bytes tree = formats::dump_hdf5(file.source(), detail::private_part("read_hdf5"));
  const std::string_view name = file.source().name;
  return formats::read_nir(formats::parse_tree({tree, name}), name);
} catch (const formats::MissingHelper& cause) {
  throw Error(Error::Kind::Unavailable, std::nullopt,
              detail::concat("this build cannot run 'read_hdf5' (", cause.what(),
                             "); NIR files need HDF5 (Debian: libhdf5-dev) when it is built"));
} catch (const formats::FormatError& error) {
  // An Error would hide an absolute path whole, and the file's name with it.
  std::string_view text = error.what();
  const std::filesystem::path named = path.has_filename() ? path : path.parent_path();
  const std::string folder = formats::printable((named.parent_path() / "").string());
  if (path.is_absolute() && text.starts_with(folder)) text.remove_prefix(folder.size());
  detail::refuse(text);
}

}  // namespace

SpikingModel SpikingModelAccess::model_of(formats::Graph graph) {
  SpikingModel::Parts parts{std::move(graph)};
  for (const formats::Node& node : parts.graph.nodes) {
    if (node.kind == NodeKind::Input) parts.inputs.push_back(parts.nodes.size());
    if (node.kind == NodeKind::Output) parts.outputs.push_back(parts.nodes.size());
    const bool hands_on_spikes = node.is_alias() && parts.nodes[node.sources.front()].gives_spikes;
    parts.nodes.push_back({node.name, node.type, node.shape, formats::size_of(node.shape),
                           node.sources, node.delayed_sources, node.fires() || hands_on_spikes,
                           node.kind == NodeKind::Neurons});
  }
  std::ranges::sort(parts.outputs, {}, [&](std::size_t node) { return parts.nodes[node].name; });
  return SpikingModel(std::make_shared<const SpikingModel::Parts>(std::move(parts)));
}

const formats::Graph& SpikingModelAccess::graph(const SpikingModel& model) {
  return model.parts_->graph;
}

SpikingModel::SpikingModel(const std::filesystem::path& path, const MemOptions& options)
    : SpikingModel(SpikingModelAccess::model_of(read_graph(path, options))) {}

const std::vector<ModelNode>& SpikingModel::nodes() const { return parts_->nodes; }
const std::vector<std::size_t>& SpikingModel::inputs() const { return parts_->inputs; }
const std::vector<std::size_t>& SpikingModel::outputs() const { return parts_->outputs; }

std::size_t SpikingModel::index_of(std::string_view name) const {
  const auto found = std::ranges::find(nodes(), name, &ModelNode::name);
  if (found == nodes().end()) detail::refuse("the model has no node ", formats::in_quotes(name));
  return found - nodes().begin();
}

std::optional<double> SpikingModel::shortest_time_constant() const {
  std::optional<double> shortest;
  for (const formats::Node& node : parts_->graph.nodes) {
    for (const auto& [name, parameter] : node.parameters) {
      if (!name.starts_with("tau")) continue;
      const double own = std::ranges::min(parameter.values);
      shortest = std::min(own, shortest.value_or(own));
    }
  }
  return shortest;
}

}  // namespace myelin
