// Spikenaut's four files, parted by '|'.
#include "formats/spiking/mem.hpp"

#include <algorithm>
#include <cmath>

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  formats::MemModel model;
  std::string_view rest = formats::as_text(source.bytes);
  for (auto* part : {&model.weights, &model.thresholds, &model.decays, &model.output_weights}) {
    const std::string_view text = rest.substr(0, rest.find('|'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    if (text.empty() && part == &model.output_weights) break;
    formats::InputFile file({formats::as_bytes(text), source.name});
    *part = formats::parse_mem(file);
    require(4 * part->size() <= text.size(), "each value takes four digits");
    require(std::ranges::all_of(*part, [](float x) { return std::abs(x) <= 128; }), "it is Q8.8");
  }
  for (const formats::Node& node : formats::mem_graph(model, false, {}).nodes) {
    require(node.weights.size() == (node.weights.empty() ? 0 : formats::size_of(node.weight_shape)),
            "the weights fill their shape");
    require(node.name != "output" || node.shape == formats::Shape{model.decays.size()},
            "each neuron is an output");
  }
}
