#include "formats/spiking/mem.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/error.hpp"
#include "formats/lines.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 4> kNames = {"parameters_weights.mem", "parameters.mem",
                                               "parameters_decay.mem",
                                               "parameters_output_weights.mem"};

float parse_code(std::string_view word, const Lines& lines) {
  const std::string_view digits = word.substr(lower_case(word.substr(0, 2)) == "0x" ? 2 : 0);
  const char* first = digits.data();
  const char* last = first + digits.size();
  std::uint16_t code = 0;
  // A shorter word is as likely cut short, or decimal.
  if (digits.size() != 4 || std::from_chars(first, last, code, 16).ptr != last) {
    lines.fail(lines.number(), in_quotes(word) + " is not four hex digits");
  }
  return static_cast<float>(static_cast<std::int16_t>(code)) / 256;
}

Parameter per_neuron(const std::vector<float>& values) {
  return {{values.size()}, {values.begin(), values.end()}};
}

/// How many of a file's values go with each neuron.
std::size_t share(const MemModel& model, const std::vector<float>& values, const char* name) {
  const std::size_t neurons = model.thresholds.size();
  const bool one_each = &values == &model.decays;
  if (values.size() % neurons == 0 && (!one_each || values.size() == neurons)) {
    return values.size() / neurons;
  }
  throw FormatError((fs::path(model.folder) / name).string(),
                    "it has " + counted(values.size(), "value") + ", which does not fit the " +
                        counted(neurons, "neuron") + " of " + kNames[1]);
}

}  // namespace

std::vector<float> parse_mem(InputFile& file) {
  constexpr std::string_view kBlanks = " \t\r";
  std::vector<float> values;
  Lines lines(file);
  while (const auto line = lines.next()) {
    std::string_view rest = line->substr(0, std::min(line->find("//"), line->find('#')));
    while (true) {
      rest.remove_prefix(std::min(rest.find_first_not_of(kBlanks), rest.size()));
      if (rest.empty()) break;
      const std::string_view word = rest.substr(0, rest.find_first_of(kBlanks));
      values.push_back(parse_code(word, lines));
      rest.remove_prefix(word.size());
    }
  }
  if (values.empty()) throw FormatError(file.source().name, "it has no values");
  return values;
}

bool names_mem_model(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) || extension_of(path.string()) == ".mem";
}

std::vector<fs::path> mem_files(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  if (is_folder ? !fs::exists(folder / kNames[0], ignored)
                : std::ranges::count(kNames, path.filename().string()) == 0) {
    throw FormatError(path.string(), std::string("a Spikenaut model is a folder with ") +
                                         kNames[0] + ", " + kNames[1] + ", " + kNames[2] +
                                         " and perhaps " + kNames[3]);
  }
  std::vector<fs::path> files;
  files.reserve(kNames.size());
  for (const char* name : kNames) files.push_back(folder / name);
  if (files.back() != path && !fs::exists(files.back(), ignored)) files.pop_back();
  return files;
}

MemModel read_mem_model(const fs::path& path) {
  const std::vector<fs::path> files = mem_files(path);
  MemModel model{files.front().parent_path().string()};
  const std::array parts = {&model.weights, &model.thresholds, &model.decays,
                            &model.output_weights};
  for (std::size_t i = 0; i < files.size(); ++i) {
    InputFile file(files[i]);
    *parts[i] = parse_mem(file);
  }
  return model;
}

Graph mem_graph(const MemModel& model, bool default_neurons, std::span<const float> bias) {
  const std::size_t neurons = model.thresholds.size();
  const std::size_t inputs = share(model, model.weights, kNames[0]);
  const std::size_t outputs = share(model, model.output_weights, kNames[3]);
  share(model, model.decays, kNames[2]);
  if (!bias.empty() && bias.size() != neurons) {
    throw FormatError("the bias has " + counted(bias.size(), "value") + ", but the model has " +
                      counted(neurons, "neuron"));
  }

  const Lif usual;
  std::vector<Node> nodes = {
      {"input", "Input", NodeKind::Input, {inputs}},
      {.name = "weights",
       .type = bias.empty() ? "Linear" : "Affine",
       .kind = NodeKind::Dense,
       .weight_shape = {neurons, inputs},
       .weights = model.weights,
       .bias = {bias.begin(), bias.end()}},
      {"neurons", "LIF", NodeKind::Neurons},
      {"output", "Output", NodeKind::Output},
  };
  nodes[2].parameters = {
      {"decay", default_neurons ? per_neuron({usual.decay.all}) : per_neuron(model.decays)},
      {"v_threshold",
       default_neurons ? per_neuron({usual.threshold.all}) : per_neuron(model.thresholds)}};
  std::vector<Edge> edges = {{0, 1}, {1, 2}, {2, 3}};

  if (outputs != 0) {
    Node readout{"output_weights", "Linear", NodeKind::Dense, {}, {outputs, neurons}};
    // The file has a row for each neuron.
    for (std::size_t i = 0; i < model.output_weights.size(); ++i) {
      readout.weights.push_back(model.output_weights[i % neurons * outputs + i / neurons]);
    }
    nodes.push_back(std::move(readout));
    nodes.push_back({"readout", "Output", NodeKind::Output});
    edges.insert(edges.end(), {{2, 4}, {4, 5}});
  }

  Graph graph{.nodes = connect_nodes(std::move(nodes), std::move(edges), model.folder),
              .strict = usual.rule.strict,
              .refractory_ticks = default_neurons ? usual.rule.refractory_ticks : 0};
  infer_shapes(graph.nodes, model.folder);
  return graph;
}

}  // namespace myelin::formats
