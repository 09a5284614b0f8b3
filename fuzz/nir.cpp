// The tree that the HDF5 helper gives, and the graph in it. A graph that is accepted must run, and
// give the same bits in any chunks.
#include "formats/spiking/nir.hpp"

#include <algorithm>
#include <cmath>

#include "apps/spiking/access.hpp"
#include "files.hpp"

namespace myelin::fuzz {
namespace {

constexpr std::size_t kTicks = 5;
constexpr std::size_t kMostElementsRun = 2048;

/// Windows in the padding cost time, but no room in the file.
bool is_quick(const formats::Graph& graph) {
  std::size_t elements = 0;
  for (const formats::Node& node : graph.nodes) {
    const ImageWindows& windows = node.convolution.windows;
    if (windows.y.taps * windows.x.taps > 64) return false;
    elements += formats::size_of(node.shape);
  }
  return elements <= kMostElementsRun;
}

/// Of every node, one after another. Nothing if the constants overflow.
std::optional<std::vector<float>> outputs(const SpikingModel& model, NetworkOptions options) {
  static const Context context({.backend = Backend::Cpu, .cpu_threads = 1});
  std::optional<Network> network;
  try {
    network.emplace(context, model, options);
  } catch (const Error& error) {
    require(std::string_view(error.what()).ends_with("range of float32"), error.what());
    return std::nullopt;
  }
  std::vector<float> input(kTicks * kMostElementsRun);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<float>(i * i % 3);
  std::size_t elements = 0;
  for (const ModelNode& node : model.nodes()) elements += kTicks * node.size;
  std::vector<float> all(elements);
  std::vector<Probe> probes;
  std::span<float> rest = all;
  for (const ModelNode& node : model.nodes()) {
    probes.push_back({probes.size(), rest.first(kTicks * node.size)});
    rest = rest.subspan(kTicks * node.size);
  }
  network->run(std::vector(model.inputs().size(), Signal{.values = input}), kTicks, probes);
  return all;
}

bool same_bits(float a, float b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace

void fuzz_file(formats::Source source) {
  formats::Graph graph = formats::read_nir(formats::parse_tree(source), source.name);
  if (!is_quick(graph)) return;
  const SpikingModel model = SpikingModelAccess::model_of(std::move(graph));
  const bool multi_spike = source.bytes.size() % 4 == 0;
  const auto whole = outputs(model, {.multi_spike = multi_spike, .chunk_ticks = kTicks});
  const auto in_pairs = outputs(model, {.multi_spike = multi_spike, .chunk_ticks = 2});
  if (!whole || !in_pairs) return;
  require(std::ranges::equal(*whole, *in_pairs, same_bits), "the chunk changes no bit");
}

}  // namespace myelin::fuzz
