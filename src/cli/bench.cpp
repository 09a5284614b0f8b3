#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <memory>

#include "cli/bench_facts.hpp"
#include "cli/bench_measure.hpp"
#include "cli/bench_paired.hpp"
#include "cli/bench_report.hpp"
#include "cli/command.hpp"
#include "formats/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using budget::Manifest;
using budget::Row;
using detail::concat;
using Text = std::optional<std::string>;

constexpr std::size_t kDefaultSamples = 30;
/// Keeps the manifest of a few hundred rows within what its reader takes.
constexpr std::size_t kMostSamples = 1000;
constexpr std::string_view kBaselineFolder = "budgets";

struct BenchOptions {
  std::vector<std::string> names;
  Text output, against, paired, worker;
  Text budget, floor_us, min_samples, max_dispersion, samples;
  bool refresh = false;
};

double parse_amount(const std::string& option, const std::string& text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value) || value < 0) {
    throw std::invalid_argument(
        concat(option, " takes a number that is not negative, not ", formats::in_quotes(text)));
  }
  return value;
}

budget::Limits limits_of(const BenchOptions& options) {
  budget::Limits limits;
  if (options.budget) limits.budget_percent = parse_amount("--budget", *options.budget);
  if (options.floor_us) limits.floor_us = parse_amount("--floor-us", *options.floor_us);
  if (options.min_samples)
    limits.least_samples = parse_count("--min-samples", *options.min_samples, 2);
  if (options.max_dispersion)
    limits.most_dispersion = parse_amount("--max-dispersion", *options.max_dispersion);
  return limits;
}

/// An option that would be ignored is refused.
void refuse_conflicts(const BenchOptions& options, std::optional<Backend> backend) {
  const auto refuse_if = [](bool conflict, const char* message) {
    if (conflict) throw std::invalid_argument(message);
  };
  const bool on_sim = backend == Backend::Sim;
  const bool timing_limits = options.floor_us || options.min_samples || options.max_dispersion;
  refuse_if(options.budget && !options.against && !options.paired,
            "--budget goes with --against or --paired");
  refuse_if(timing_limits && !options.against,
            "--floor-us, --min-samples and --max-dispersion go with --against");
  refuse_if(
      on_sim && (timing_limits || options.samples || options.paired),
      "the simulator counts and does not time, so it takes no --paired, --samples, --floor-us, "
      "--min-samples or --max-dispersion");
  refuse_if(
      options.paired && (options.against || options.output || options.samples),
      "--paired takes its own samples of both builds, so it takes no --against, -o or --samples");
  refuse_if(options.refresh && !on_sim,
            "a baseline holds counts, so --refresh needs --backend sim");
  refuse_if(options.refresh && (options.against || options.output || !options.names.empty()),
            "--refresh rewrites the whole baseline, so it takes no op, --against or -o");
}

Manifest read_manifest(const std::string& path) {
  try {
    return budget::parse_manifest(formats::as_text(formats::InputFile(path).source().bytes));
  } catch (const std::invalid_argument& error) {
    throw formats::FormatError(path, error.what());
  }
}

std::size_t samples_of(const BenchOptions& options) {
  if (!options.samples) return kDefaultSamples;
  const std::size_t samples = parse_count("--samples", *options.samples, 1);
  if (samples > kMostSamples)
    throw std::invalid_argument(concat("--samples takes at most ", kMostSamples));
  return samples;
}

Manifest measure(const Context& context, const std::vector<const verify::Op*>& ops,
                 std::size_t samples) {
  const bool counted = context.backend() == Backend::Sim;
  Manifest manifest = describe_build(context);
  const std::vector<BenchJob> jobs = bench_jobs(ops, context);
  if (jobs.empty() && !ops.empty()) refuse_lacking(context);
  for (const BenchJob& job : jobs) {
    std::cerr << '[' << &job - jobs.data() + 1 << '/' << jobs.size() << "] " << job.name() << '\n';
    LoadedJob loaded(context, job);
    for (Row& row : counted ? loaded.count() : std::vector{loaded.time(samples)})
      manifest.rows.push_back(std::move(row));
  }
  if (counted) {
    const std::vector<Row> kernels = kernel_resources();
    if (kernels.empty())
      note("this build has no code for sm_90, so no kernel's resources are known");
    manifest.rows.insert(manifest.rows.end(), kernels.begin(), kernels.end());
  }
  const auto if_timed = [&](std::uint64_t value) {
    return counted ? budget::Fact() : budget::Fact(value);
  };
  manifest.facts["run"] = {
      {"seed", kBenchSeed}, {"samples", if_timed(samples)}, {"warmup", if_timed(kWarmupSamples)}};
  ask_tools(manifest);
  return manifest;
}

bool has_wrong_row(const Manifest& manifest) {
  return std::ranges::any_of(manifest.rows, [](const Row& row) { return row.wrong.has_value(); });
}

/// Of all the facts a baseline keeps one, so that it changes only when a count does.
void refresh_baseline(const Manifest& manifest) {
  const std::string release = budget::nvcc_release(manifest);
  const std::string path = concat(kBaselineFolder, "/nvcc-", release, ".json");
  if (has_wrong_row(manifest)) {
    note("a row is wrong, so " + path + " stays as it was");
    return;
  }
  if (kernel_resources().empty()) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                "a baseline needs a build with 90 in MYELIN_CUDA_ARCHITECTURES");
  }
  const Manifest baseline{
      manifest.backend, {{"toolchain", {{"nvcc", release}}}}, {}, manifest.rows};
  formats::write_text(path, encode_manifest(baseline, current_user()));
  note("wrote " + path);
}

int report(const std::vector<budget::Judgement>& rows, const budget::Limits& limits, bool json) {
  print_judgements(rows, limits.budget_percent, json);
  return budget::overall(rows) == budget::Verdict::Pass ? Success : CheckFailed;
}

int bench(const Common& common, const BenchOptions& options, const verify::OpList& list) {
  if (options.worker) return serve_as_worker(common, list, *options.worker);
  refuse_conflicts(options, common.named_backend());
  const budget::Limits limits = limits_of(options);
  const std::size_t samples = samples_of(options);
  const std::vector<const verify::Op*> ops = list.select(options.names);
  // Empty for all, which then include the ops that only the base has.
  std::vector<std::string> named_ops;
  for (const verify::Op* op : ops) {
    if (!options.names.empty()) named_ops.push_back(op->name);
  }
  if (options.paired) {
    return report(compare_paired(common, *options.paired, named_ops, limits.budget_percent), limits,
                  common.json);
  }

  std::optional<Manifest> base;
  if (options.against) base = read_manifest(*options.against);
  if (options.against && options.output) refuse_overwriting(*options.output, *options.against);
  if (options.output) require_writable(*options.output);
  if (options.refresh && !std::filesystem::is_directory(kBaselineFolder)) {
    throw std::invalid_argument(concat("there is no folder '", kBaselineFolder,
                                       "' here; run --refresh at the top of the project"));
  }

  // What is judged and printed is what a file would hold, redacted as the base was.
  const std::string text =
      encode_manifest(measure(common.open_context(), ops, samples), current_user());
  const Manifest manifest = budget::parse_manifest(text);
  if (options.output) formats::write_text(*options.output, text);
  if (options.refresh) refresh_baseline(manifest);
  if (base) {
    keep_ops(*base, named_ops);
    return report(budget::compare(*base, manifest, limits), limits, common.json);
  }
  if (common.json) {
    std::cout << text;
  } else {
    print_rows(manifest);
  }
  return has_wrong_row(manifest) ? CheckFailed : Success;
}

}  // namespace

Command bench_command(const verify::OpList& ops) {
  const auto options = std::make_shared<BenchOptions>();
  const budget::Limits usual;
  return {
      "bench",
      "Time ops, or count their work on the simulator, and hold them to a budget",
      {{"NAME", "Ops or families to measure (default: all)", &options->names},
       output_option("-o,--output", "Write the manifest", &options->output, "MANIFEST"),
       {"--against", "Judge each row against this manifest", &options->against, false, "MANIFEST"},
       {"--paired", "Judge each row against this other build, timed in turn with this one",
        &options->paired, false, "PROGRAM"},
       {"--budget", concat("How much more a row may take (default: ", usual.budget_percent, ')'),
        &options->budget, false, "PERCENT"},
       {"--refresh", "With --backend sim: rewrite budgets/nvcc-MAJOR.MINOR.json",
        &options->refresh},
       {"--samples", concat("Samples of each timed row (default: ", kDefaultSamples, ')'),
        &options->samples, false, "N"},
       {"--min-samples", concat("Fewer on a side are too few (default: ", usual.least_samples, ')'),
        &options->min_samples, false, "N"},
       {"--max-dispersion",
        concat("A larger MAD / median is noisy (default: ", usual.most_dispersion, ')'),
        &options->max_dispersion, false, "X"},
       {"--floor-us",
        concat("Microseconds more that are always within budget (default: ", usual.floor_us, ')'),
        &options->floor_us, false, "X"},
       {"--worker", "Serve another build's --paired", &options->worker, false, "VERSION"}},
      [options, &ops](const Common& common) { return bench(common, *options, ops); }};
}

}  // namespace myelin::cli
