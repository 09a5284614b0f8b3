// The options of `myelin snn`, and what they come to for a model.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output_names.hpp"
#include "cli/snn_run.hpp"
#include "cli/tensors.hpp"
#include "formats/error.hpp"
#include "formats/spiking/mem.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;
using formats::counted;
using formats::in_quotes;
using Text = std::optional<std::string>;
using Words = std::vector<std::string>;

struct Options {
  std::string model;
  Words inputs, records, membranes;
  Text dt, output, plot, reset, v_min, fire, refractory, ticks, plot_sample, chunk_ticks;
  Text input_as, first_column, bias;
  bool exponential_decay = false;
  bool multi_spike = false;
  bool quiet = false;
  bool default_neurons = false;
};

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

double parse_real(const std::string& option, std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const auto result = std::from_chars(text.data() + (has_plus ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end ||
      !(std::abs(value) <= std::numeric_limits<float>::max())) {
    refuse(option + " takes a finite number, not " + in_quotes(text));
  }
  return value;
}

std::vector<float> parse_bias(std::string_view list) {
  std::vector<float> bias;
  for (std::size_t first = 0; first <= list.size();) {
    const std::size_t end = std::min(list.find(',', first), list.size());
    bias.push_back(static_cast<float>(parse_real("--bias", list.substr(first, end - first))));
    first = end + 1;
  }
  return bias;
}

NetworkOptions network_options(const Options& options) {
  NetworkOptions chosen{.exponential_decay = options.exponential_decay,
                        .multi_spike = options.multi_spike};
  if (options.dt) {
    chosen.dt = parse_real("--dt", *options.dt);
    if (*chosen.dt <= 0) refuse("--dt takes seconds above 0, not " + in_quotes(*options.dt));
  }
  if (options.reset == "subtract") chosen.reset = ResetRule::Subtract;
  if (options.reset == "snntorch") chosen.reset = ResetRule::SnnTorch;
  if (options.v_min) chosen.floor = static_cast<float>(parse_real("--v-min", *options.v_min));
  if (options.fire) chosen.strict = *options.fire == "above";
  if (options.refractory) {
    const std::uint64_t ticks = parse_count("--refractory", *options.refractory);
    if (ticks > std::numeric_limits<std::uint32_t>::max()) refuse("--refractory is below 2^32");
    chosen.refractory_ticks = static_cast<std::uint32_t>(ticks);
  }
  if (options.chunk_ticks)
    chosen.chunk_ticks = parse_count("--chunk-ticks", *options.chunk_ticks, 1);
  return chosen;
}

std::string names_of(const SpikingModel& model, const std::vector<std::size_t>& nodes) {
  std::string names;
  for (const std::size_t node : nodes) {
    names += (names.empty() ? "" : ", ") + in_quotes(model.nodes()[node].name);
  }
  return names;
}

/// "NODE=FILE", or a file alone.
struct Assignment {
  std::optional<std::size_t> node;
  std::string path;
};

Assignment parse_assignment(const SpikingModel& model, const std::string& text) {
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const auto node = std::ranges::find(model.nodes(), text.substr(0, at), &ModelNode::name);
    if (node != model.nodes().end()) return {node - model.nodes().begin(), text.substr(at + 1)};
  }
  const std::size_t at = text.find_first_of("=/");
  std::error_code ignored;
  if (at != std::string::npos && text[at] == '=' && !fs::exists(text, ignored)) {
    refuse("the model has no node " + in_quotes(text.substr(0, at)) +
           "; run it without --input to list them, or write ./" + text + " for a file");
  }
  return {std::nullopt, text};
}

std::vector<formats::TickFile> open_inputs(const SpikingModel& model, const Options& options) {
  if (options.inputs.empty()) return {};
  const std::vector<std::size_t>& inputs = model.inputs();
  std::map<std::size_t, std::string> paths;
  for (const std::string& text : options.inputs) {
    const auto [named, path] = parse_assignment(model, text);
    const std::size_t node = named.value_or(inputs.front());
    const bool is_clear = named || inputs.size() == 1;
    if (!is_clear || std::ranges::count(inputs, node) == 0 || !paths.emplace(node, path).second) {
      paths.clear();
      break;
    }
  }
  if (paths.size() != inputs.size()) {
    refuse("give one --input NODE=FILE for each Input: " + names_of(model, inputs));
  }

  formats::TickHints hints{
      formats::parse_vector_hints("--input-as", options.input_as.value_or(""))};
  if (options.first_column) {
    hints.first_column = parse_count("--first-column", *options.first_column, 1);
  }
  std::vector<formats::TickFile> files;
  for (const std::size_t node : inputs) {
    files.emplace_back(std::make_unique<formats::InputFile>(paths[node]), model.nodes()[node].shape,
                       hints);
    for (const std::string& text : files.back().notes()) note(text);
  }
  return files;
}

/// Sets the ticks and the batch.
void size_run(const Options& options, const std::vector<formats::TickFile>& inputs,
              NetworkRun& run) {
  if (options.ticks) run.ticks = parse_count("--ticks", *options.ticks, 1);
  if (run.ticks > std::size_t{1} << 40) refuse("--ticks is at most 2^40");
  for (const formats::TickFile& input : inputs) {
    const formats::TickFile& first = inputs.front();
    if (!options.ticks) run.ticks = first.ticks();
    if (options.ticks ? input.ticks() < run.ticks : input.ticks() != run.ticks) {
      refuse(concat(input.name(), " has ", counted(input.ticks(), "tick"), ", but ",
                    options.ticks ? "--ticks asks for " : first.name() + " has ", run.ticks));
    }
    run.options.batch = first.batch().value_or(1);
    if (input.batch().value_or(1) != run.options.batch) {
      refuse(concat(input.name(), " has ", counted(input.batch().value_or(1), "sample"), ", but ",
                    first.name(), " has ", run.options.batch));
    }
    run.has_batch_axis |= input.batch().has_value();
  }
  run.options.chunk_ticks = std::min(run.options.chunk_ticks, run.ticks);
}

std::size_t main_output(const SpikingModel& model) {
  for (const std::size_t node : model.outputs()) {
    if (model.outputs().size() == 1 || model.nodes()[node].name == "output") return node;
  }
  refuse("the model has several Outputs, so name one, as in --record NODE=FILE: " +
         names_of(model, model.outputs()));
}

/// `node` itself, or the neurons whose output an Output hands on.
std::size_t neurons_behind(const SpikingModel& model, std::size_t node) {
  const std::vector<ModelNode>& nodes = model.nodes();
  const auto hands_on = [](const ModelNode& each) {
    return each.sources.size() == 1 && each.type == "Output";
  };
  std::size_t found = node;
  while (hands_on(nodes[found])) found = nodes[found].sources.front();
  if (nodes[found].has_membrane) return found;

  std::vector<std::size_t> neurons;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].has_membrane) neurons.push_back(i);
  }
  refuse(in_quotes(nodes[node].name) + " has no membrane; " +
         (neurons.empty() ? "nor has any other node" : "these have: " + names_of(model, neurons)));
}

std::vector<TraceRequest> trace_requests(const SpikingModel& model, const Options& options) {
  std::vector<TraceRequest> traces;
  if (options.output) traces.push_back({main_output(model), false, *options.output});
  for (const Words* list : {&options.records, &options.membranes}) {
    const bool of_membrane = list == &options.membranes;
    for (const std::string& text : *list) {
      const auto [named, path] = parse_assignment(model, text);
      const std::size_t node = named ? *named : main_output(model);
      traces.push_back({of_membrane ? neurons_behind(model, node) : node, of_membrane, path});
    }
  }
  return traces;
}

void check_outputs(const Options& options, const NetworkJob& job) {
  Words outputs;
  for (const TraceRequest& trace : job.traces) {
    check_array_name(trace.path);
    if (formats::extension_of(trace.path) == ".svg") {
      throw formats::FormatError(trace.path, "an array is no picture; --plot draws one");
    }
    outputs.push_back(trace.path);
  }
  if (job.plot) {
    const std::string extension = formats::extension_of(job.plot->path);
    if (!extension.empty() && extension != ".svg") {
      throw formats::FormatError(job.plot->path, "--plot writes SVG, not " + extension);
    }
    outputs.push_back(job.plot->path);
  }
  Words inputs = {options.model};
  if (formats::names_mem_model(options.model)) {
    for (const fs::path& file : formats::mem_files(options.model)) inputs.push_back(file);
  }
  for (const formats::TickFile& input : job.inputs) inputs.push_back(input.name());
  check_output_names(outputs, inputs);

  for (const std::string& output : outputs) {
    if (output == "-") refuse("'-' does not mean standard output here; give /dev/stdout or ./-");
    if (!options.quiet && is_standard_output(output)) {
      throw formats::FormatError(output, "the counts are printed there; add --quiet");
    }
  }
}

std::optional<PlotRequest> plot_request(const Options& options, std::size_t batch) {
  if (!options.plot) return std::nullopt;
  const std::size_t sample = parse_count("--plot-sample", options.plot_sample.value_or("0"));
  if (sample >= batch) {
    refuse(concat("--plot-sample counts from 0, and the input has ", counted(batch, "sample")));
  }
  const fs::path model = options.model;
  const fs::path name = (model.has_filename() ? model : model.parent_path()).filename();
  return PlotRequest{*options.plot, name, sample};
}

void describe(const Common& common, const Options& options, const SpikingModel& model) {
  const ModelNode& input = model.nodes()[model.inputs().front()];
  const std::string advice =
      concat("pass --input with [ticks, ", formats::shape_text(input.shape).substr(1),
             ", or --ticks N for a run with no input");
  if (options.output || options.plot || !options.records.empty() || !options.membranes.empty()) {
    refuse("there is nothing to write without a run; " + advice);
  }
  print_report(model, std::nullopt, common.json);
  note("nothing was run; " + advice);
}

/// Euler's step overshoots past a time constant.
void warn_of_time_step(const SpikingModel& model, const NetworkRun& run) {
  const double dt = run.options.dt.value_or(0);
  const std::optional<double> tau = model.shortest_time_constant();
  if (tau && dt > *tau * 1.001 && !run.options.exponential_decay) {
    note(concat("the time step ", dt, " is longer than a time constant of the model, ", *tau,
                ", so a decay is negative; pass the --dt that it was made for"));
  }
}

void warn_of_silence(const NetworkRun& run) {
  const auto is_silent = [](const auto& layer) { return std::ranges::max(layer.second) == 0; };
  if (run.options.dt && !run.spikes.empty() && std::ranges::all_of(run.spikes, is_silent)) {
    note(concat("no neuron fired; was the model made for a time step of ", *run.options.dt, '?'));
  }
}

int snn(const Common& common, const Options& options) {
  if (options.quiet && common.json) refuse("--quiet and --json rule each other out");
  if (options.plot_sample && !options.plot) refuse("--plot-sample needs --plot");
  NetworkRun run{.options = network_options(options), .dt_was_given = options.dt.has_value()};
  const std::vector<float> bias = options.bias ? parse_bias(*options.bias) : std::vector<float>();
  const SpikingModel model(options.model, {options.default_neurons, bias});
  if (options.inputs.empty() && !options.ticks) {
    describe(common, options, model);
    return Success;
  }

  NetworkJob job{open_inputs(model, options), trace_requests(model, options)};
  size_run(options, job.inputs, run);
  job.plot = plot_request(options, run.options.batch);
  check_outputs(options, job);

  const Context context = common.open_context();
  Network network(context, model, run.options);
  run.backend = context.backend();
  run.options = network.options();
  if (formats::names_mem_model(options.model)) {
    const std::string reason = " is not used: a .mem model holds its decay for one tick";
    if (options.dt) note("--dt" + reason);
    if (options.exponential_decay) note("--exp-decay" + reason);
    run.options.dt.reset();
    run.options.exponential_decay = false;
  }
  warn_of_time_step(model, run);
  run_network(network, model, job, run);
  if (!options.quiet) print_report(model, run, common.json);
  if (!job.inputs.empty()) warn_of_silence(run);
  return Success;
}

Option repeated(std::string name, std::string help, Words* values) {
  return {.name = std::move(name),
          .help = std::move(help),
          .target = values,
          .value_name = "[NODE=]FILE",
          .one_value_each_time = true};
}

}  // namespace

Command snn_command() {
  const auto options = std::make_shared<Options>();
  return {
      "snn",
      "Run a spiking network, and print each layer's spikes",
      {{"MODEL", "A NIR graph, a folder of Spikenaut's .mem files, or one of those",
        &options->model, true},
       repeated("--input",
                ".npy as [ticks, ...] or [ticks, batch, ...], or CSV with a tick in each row. "
                "Without it, the graph is listed",
                &options->inputs),
       {"--dt", "The time step in seconds (default: 1e-4, or 1 if there is no time constant)",
        &options->dt, false, "S"},
       output_option("-o,--output",
                     "Write the output's spikes as .npy (or .csv, .tsv, .txt, .json)",
                     &options->output),
       repeated("--record", "The same for the output of any node", &options->records),
       repeated("--membrane", "The same for membranes (default: of the last layer)",
                &options->membranes),
       output_option("--plot", "Draw a raster plot as SVG", &options->plot),
       {"--plot-sample", "The sample to draw, from 0", &options->plot_sample, false, "N"},
       {"-q,--quiet", "Do not print the counts", &options->quiet},
       {"--exp-decay", "Decay by exp(-dt / tau), as Sinabs does, not by 1 - dt / tau",
        &options->exponential_decay},
       {"--reset",
        "After a spike: to v_reset or 0 (the default), less a threshold, or as snnTorch subtracts",
        &options->reset,
        false,
        "RULE",
        {"zero", "subtract", "snntorch"}},
       {"--multi-spike", "Fire once for each threshold that the membrane holds",
        &options->multi_spike},
       {"--v-min", "A floor on the membrane", &options->v_min, false, "V"},
       {"--fire",
        "Above the threshold (NIR), or at it too (--multi-spike and .mem)",
        &options->fire,
        false,
        "WHEN",
        {"above", "at"}},
       {"--refractory", "Ticks of rest after a spike", &options->refractory, false, "N"},
       {"--ticks", "Run only so many ticks. Without --input, on silence", &options->ticks, false,
        "N"},
       {"--chunk-ticks", "The ticks in memory at once (default: by the network's size)",
        &options->chunk_ticks, false, "N"},
       {"--input-as", "How to read text, as for --keys-as of topk", &options->input_as, false,
        "LIST"},
       {"--first-column", "Where the input starts in text with more columns, from 1",
        &options->first_column, false, "N"},
       {"--default-neurons", "For .mem: the weights alone, with lif_step's default neurons",
        &options->default_neurons},
       {"--bias", "For .mem: a constant current for each neuron", &options->bias, false,
        "A,B,..."}},
      [options](const Common& common) { return snn(common, *options); }};
}

}  // namespace myelin::cli
