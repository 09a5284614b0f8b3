#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <thread>

#include "cli/command.hpp"
#include "formats/error.hpp"
#include "formats/output_file.hpp"
#include "mutation/campaign.hpp"
#include "mutation/shader_campaign.hpp"
#include "mutation/suite.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;

constexpr const char* kWaivers = "cu/waivers.txt";
constexpr const char* kShaderWaivers = "wgsl/waivers.txt";
constexpr std::size_t kMostJobs = 256;

struct MutateOptions {
  std::vector<std::string> names;
  std::vector<std::string> only;
  std::vector<std::string> files;
  std::optional<std::string> sample;
  std::optional<std::string> seed;
  std::optional<std::string> shard;
  std::optional<std::string> cases;
  std::optional<std::string> jobs;
  std::optional<std::string> resume;
  std::optional<std::string> cache;
  std::optional<std::string> waivers;
  std::optional<std::string> html;
  bool usual = false;
  bool reach = false;
};

/// Under the current folder, or else under the source root.
std::optional<fs::path> find_in_project(const fs::path& name) {
  for (const fs::path& path : {name, mutation::source_root() / name}) {
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) return path;
  }
  return std::nullopt;
}

std::optional<fs::path> waiver_file(const MutateOptions& options) {
  return options.waivers ? fs::path(*options.waivers) : find_in_project(kWaivers);
}

mutation::Waivers read_waivers(const fs::path& path) {
  try {
    return mutation::parse_waivers(mutation::read_text(path));
  } catch (const std::invalid_argument& error) {
    throw formats::FormatError(path.string(), error.what());
  }
}

void parse_shard(const std::string& text, mutation::Plan& plan) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw std::invalid_argument("--shard takes I/N, such as 1/4");
  plan.shard = parse_count("the I of --shard I/N", text.substr(0, slash), 1) - 1;
  plan.shards = parse_count("the N of --shard I/N", text.substr(slash + 1), plan.shard + 1);
}

/// A counter that rewrites itself on a terminal, and a line for each tenth anywhere else.
void show_progress(const std::string& stage, std::size_t done, std::size_t total) {
  const std::string text = concat(stage, ": ", done, " of ", total);
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\033[K" << (done < total ? text : "");
  } else if (done != 0 && 10 * done / total != 10 * (done - 1) / total) {
    std::cerr << text << '\n';
  }
}

mutation::Plan plan_of(const MutateOptions& options) {
  mutation::Plan plan{options.names, options.only};
  for (const std::string& name : options.files) {
    const std::size_t colon = find_in_project(name) ? std::string::npos : name.rfind(':');
    const std::optional<fs::path> path = find_in_project(name.substr(0, colon));
    if (!path) throw formats::FormatError(name, "there is no such source file");
    plan.files.emplace_back(
        fs::canonical(*path),
        colon == std::string::npos ? 0 : parse_count("a line", name.substr(colon + 1), 1));
  }
  if (options.sample) plan.sample = parse_count("--sample", *options.sample, 1);
  plan.sample_seed = options.seed ? parse_count("--seed", *options.seed) : verify::kDefaultSeed;
  if (options.shard) parse_shard(*options.shard, plan);
  plan.cases = options.cases ? parse_count("--cases", *options.cases, 1) : verify::kDefaultCases;
  plan.fixture_folders = {"fixtures", mutation::source_root() / "fixtures"};
  plan.usual = options.usual;
  if (const auto path = waiver_file(options)) plan.waivers = read_waivers(*path);
  plan.resume = options.resume;
  plan.cache = options.cache;
  plan.jobs = std::clamp<std::size_t>(
      options.jobs ? parse_count("--jobs", *options.jobs, 1) : std::thread::hardware_concurrency(),
      1, kMostJobs);
  plan.progress = show_progress;
  return plan;
}

/// Now, and not after minutes of work.
void check_page_path(const std::string& page, const MutateOptions& options) {
  for (const std::string& file : options.files) refuse_overwriting(page, file);
  if (const auto path = waiver_file(options)) refuse_overwriting(page, *path);
  if (options.resume) {
    refuse_overwriting(page, *options.resume);
    if (fs::weakly_canonical(fs::absolute(page)) ==
        fs::weakly_canonical(fs::absolute(*options.resume)))
      throw std::invalid_argument("--html and --resume name the same file");
  }
  require_writable(page);
}

void write_page(const std::string& path, const mutation::Results& results) {
  for (const auto& file : results.catalog->files()) refuse_overwriting(path, file.first);
  formats::write_text(path, html_of(results));
}

int report_reach(const Common& common, const MutateOptions& options, const verify::OpList& ops) {
  if (!options.only.empty() || !options.files.empty() || options.sample || options.shard ||
      options.resume || options.html) {
    throw std::invalid_argument(
        "--reach runs no mutant, so it takes no --only, --file, --sample, --shard, --resume or "
        "--html");
  }
  const mutation::Plan plan = plan_of(options);
  const bool all_ops = ops.select(options.names).size() == ops.ops().size();
  const mutation::LinesReached reach = measure_reach(Context(Backend::Sim), ops, plan);
  std::cout << (common.json ? json_of(reach) : table_of(reach));
  return all_ops && !reach.unreached.empty() ? CheckFailed : Success;
}

int report_mutants(const Common& common, const MutateOptions& options, const verify::OpList& ops) {
  const mutation::Plan plan = plan_of(options);
  ops.select(options.names);
  if (options.html) check_page_path(*options.html, options);
  const mutation::Results results = run_campaign(Context(Backend::Sim), ops, plan);
  std::cout << (common.json ? json_of(results) : table_of(results, !options.only.empty()));
  if (options.html) write_page(*options.html, results);

  const mutation::Score score = results.score();
  if (score.total == 0) note("no mutant was chosen, so nothing was checked");
  if (score.survived() == score.waived) return Success;
  if (options.only.empty() && !options.usual) note("--only ID shows a survivor's PTX");
  return CheckFailed;
}

int report_shader_mutants(const Common& common, MutateOptions options, const verify::OpList& ops) {
  if (options.resume || options.cache || options.html || options.usual || options.reach) {
    throw std::invalid_argument(
        "mutants of WGSL take no --resume, --cache, --html, --usual or --reach");
  }
  if (!options.waivers) options.waivers = find_in_project(kShaderWaivers);
  const mutation::ShaderResults results = run_shader_campaign(ops, plan_of(options));
  std::cout << (common.json ? results.json() : results.table());
  if (results.results.empty()) note("no mutant was chosen, so nothing was checked");
  return results.passes() ? Success : CheckFailed;
}

int mutate(const Common& common, const MutateOptions& options, const verify::OpList& ops) {
  const Backend backend = common.named_backend().value_or(Backend::Sim);
  if (backend != Backend::Sim && backend != Backend::WebGpu) {
    throw std::invalid_argument(
        "mutants run on the simulator alone, or for WGSL on webgpu: use --backend sim, webgpu or "
        "none");
  }
  try {
    if (backend == Backend::WebGpu) return report_shader_mutants(common, options, ops);
    return (options.reach ? report_reach : report_mutants)(common, options, ops);
  } catch (const mutation::BaselineFailure& failure) {
    note(failure.what());
    return CheckFailed;
  }
}

}  // namespace

Command mutate_command(const verify::OpList& ops) {
  const auto options = std::make_shared<MutateOptions>();
  return {"mutate",
          "Plant faults in the kernels' PTX or WGSL, and count how many the cases catch",
          {{"NAME", "Ops or families whose kernels are mutated (default: all)", &options->names},
           {.name = "--only",
            .help = "Run this mutant, and show its PTX; may be repeated",
            .target = &options->only,
            .value_name = "ID",
            .one_value_each_time = true},
           {.name = "--file",
            .help = "Keep the mutants of this source file, or of SOURCE:LINE; may be repeated",
            .target = &options->files,
            .value_name = "SOURCE",
            .one_value_each_time = true},
           {"--sample", "Run only so many mutants", &options->sample, false, "N"},
           {"--seed", "Picks the sample (default: 1)", &options->seed, false, "N"},
           {"--shard", "Run part I of N, counted from 1", &options->shard, false, "I/N"},
           output_option("--resume", "Keep verdicts in this file, and skip the mutants that it has",
                         &options->resume),
           {"--cache", "Keep what the cases do with no mutant, for later runs of the same build",
            &options->cache, false, "FOLDER"},
           {"--waivers", concat("Mutants that can change no result (default: ", kWaivers, ')'),
            &options->waivers, false, "FILE"},
           output_option("--html", "Write a page of annotated source too", &options->html),
           {"--cases",
            concat("Inputs for each op, as in verify (default: ", verify::kDefaultCases, ')'),
            &options->cases, false, "N"},
           {"--jobs", "Processes to run at once (default: one a core)", &options->jobs, false, "N"},
           {"--usual", "Try the usual test: five random inputs at one shape, tolerance 1e-4",
            &options->usual},
           {"--reach", "Run no mutant, and say which files and lines the cases reach",
            &options->reach}},
          [options, &ops](const Common& common) { return mutate(common, *options, ops); }};
}

}  // namespace myelin::cli
