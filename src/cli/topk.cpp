#include <algorithm>
#include <array>
#include <utility>

#include "apps/similarity/sharded_search.hpp"
#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/output_names.hpp"
#include "cli/progress_bar.hpp"
#include "cli/topk_results.hpp"
#include "formats/error.hpp"
#include "formats/similarity/index_format.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using formats::VectorFile;
using Part = ResultFile::Part;
using Text = std::optional<std::string>;

/// Of the slots past the last key in a file, for a query and in all.
constexpr std::size_t kMostFillersInRow = std::size_t{1} << 20;
constexpr std::size_t kMostFillers = std::size_t{1} << 30;
/// JSON is held in memory until it is whole.
constexpr std::size_t kMostJsonSlots = std::size_t{1} << 24;

struct Options {
  std::string keys;
  Text queries, k, output, scores, save_index, chunk_keys, keys_as, queries_as;
  bool quiet = false;
};

void check_usage(const Options& options) {
  if (!options.queries && (!options.save_index || options.k || options.output || options.scores)) {
    throw std::invalid_argument("QUERIES is required; try --help");
  }
  if (options.queries && !options.k) throw std::invalid_argument("-k is required; try --help");
}

void check_index_name(const std::string& path) {
  constexpr auto kOtherFormats = std::to_array<std::string_view>(
      {".npy",   ".npz",   ".csv",         ".tsv",  ".txt",   ".json", ".jsonl", ".vec", ".fvecs",
       ".bvecs", ".ivecs", ".safetensors", ".gguf", ".goz1",  ".pt",   ".pth",   ".pkl", ".h5",
       ".hdf5",  ".mat",   ".parquet",     ".xlsx", ".faiss", ".gz",   ".zip"});
  const std::string extension = formats::extension_of(path);
  if (std::ranges::count(kOtherFormats, extension) == 0) return;
  throw formats::FormatError(path, "--save-index writes an index, not " + extension +
                                       "; give it a name such as keys.index");
}

void check_outputs(const Common& common, const Options& options) {
  if (options.output) ResultFile::check_name(*options.output, Part::Indices);
  if (options.scores) ResultFile::check_name(*options.scores, Part::Scores);
  std::vector<std::string> outputs;
  for (const Text& path : {options.output, options.scores, options.save_index}) {
    if (path) outputs.push_back(*path);
  }
  check_output_names(outputs, {options.keys, options.queries.value_or("")});
  const bool prints = common.json || (options.queries && !options.quiet);
  for (const std::string& path : outputs) {
    if (prints && is_standard_output(path)) {
      throw formats::FormatError(path,
                                 "the results are printed there; add --quiet, without --json");
    }
  }
  if (options.save_index) check_index_name(*options.save_index);
}

void check_result_size(const Common& common, const Options& options, std::size_t k,
                       const VectorFile& keys, const VectorFile& queries) {
  const std::size_t slots = std::min(k, keys.rows());
  const std::size_t rows = std::max<std::size_t>(queries.rows(), 1);
  if ((options.output || options.scores) &&
      k - slots > std::min(kMostFillersInRow, kMostFillers / rows)) {
    throw std::invalid_argument(concat(
        "-k ", k, " would pad the output far past the ", formats::counted(keys.rows(), "key"),
        "; the limit is 2^20 empty slots for a query, and 2^30 in all"));
  }
  if (common.json && !options.quiet && slots > kMostJsonSlots / rows) {
    throw std::invalid_argument(
        "--json prints at most 2^24 neighbours; write them with -o and --scores, and add --quiet");
  }
}

std::unique_ptr<VectorFile> open_vectors(const std::string& path,
                                         const formats::VectorHints& hints) {
  auto file = formats::open_vectors(std::make_unique<formats::InputFile>(path), hints);
  for (const std::string& text : file->facts().notes) note(text);
  return file;
}

Json describe(const VectorFile& file) {
  return {{"format", file.facts().format},
          {"rows", file.rows()},
          {"dim", file.dim()},
          {"words", file.facts().has_words}};
}

Json name_or_null(const Text& path) { return path ? Json(*path) : Json(); }

/// The files of one run, which appear together or not at all.
class Outputs {
 public:
  Outputs(const Options& options, std::size_t queries, std::size_t k)
      : options_(options), queries_(queries), k_(k) {}

  void append(const apps::Batch& batch) {
    begin();
    for (ResultFile& result : results_) result.append(batch);
  }

  /// Does nothing a second time.
  void commit(VectorFile& keys) {
    if (std::exchange(is_committed_, true)) return;
    begin();
    std::vector<formats::OutputFile> files;
    files.reserve(results_.size() + 1);
    for (ResultFile& result : results_) files.push_back(std::move(result).finish());
    if (options_.save_index) files.push_back(write_index(*options_.save_index, keys));
    for (formats::OutputFile& file : files) file.commit();
    for (const Text& path : {options_.output, options_.scores}) {
      if (path) note(concat("wrote ", *path, ": ", formats::shape_text({queries_, k_})));
    }
    if (!options_.save_index) return;
    note(concat("wrote ", *options_.save_index, ": ", formats::counted(keys.rows(), "key"),
                keys.facts().has_words ? ", without their words" : ""));
  }

 private:
  /// As late as can be, so that a search that is interrupted leaves nothing behind.
  void begin() {
    if (!results_.empty()) return;
    if (options_.output) results_.emplace_back(*options_.output, Part::Indices, queries_, k_);
    if (options_.scores) results_.emplace_back(*options_.scores, Part::Scores, queries_, k_);
  }

  static formats::OutputFile write_index(const std::string& path, VectorFile& keys) {
    ProgressBar bar("saving");
    formats::IndexWriter writer(path, keys.rows(), keys.dim());
    double written = 0;
    formats::read_in_pieces(keys, 0, keys.rows(), [&](std::span<const float> piece) {
      writer.append(piece);
      written += piece.size();
      bar.show(written / (keys.rows() * keys.dim()));
    });
    return std::move(writer).finish();
  }

  const Options& options_;
  std::size_t queries_;
  std::size_t k_;
  std::vector<ResultFile> results_;
  bool is_committed_ = false;
};

void search(const Common& common, const Job& job, const Options& options, apps::SearchOptions plan,
            VectorFile& keys, VectorFile& queries) {
  apps::check_searchable(keys, queries);
  check_result_size(common, options, plan.k, keys, queries);
  const Context context = job.open_context(common);

  ProgressBar bar("searching");
  plan.on_progress = [&](double done) { bar.show(done); };
  plan.on_overflow = [&](const VectorFile& file, std::size_t row) {
    bar.clear();
    note(
        concat(file.facts().name, ": ", &file == &keys ? "key " : "query ", row,
               " is the first whose squared norm overflows float32; such a vector scores 0 or NaN, "
               "not its cosine, so scale the vectors down"));
  };
  Outputs outputs(options, queries.rows(), plan.k);
  JsonResults json(keys, queries);
  std::size_t empty_slots = 0;
  const auto take = [&](const apps::Batch& batch) {
    bar.clear();
    empty_slots += std::ranges::count(batch.neighbours.indices, -1);
    outputs.append(batch);
    // Before the rows, since a reader such as `head` may end this process.
    if (batch.first_query + batch.queries == queries.rows()) outputs.commit(keys);
    if (options.quiet) return;
    if (common.json) return json.append(batch);
    print_rows(batch, keys, queries);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  };
  const std::size_t chunk_keys =
      job.ranks ? apps::search_in_shards(*job.ranks, context, keys, queries, plan, take)
                : apps::search_in_chunks(context, keys, queries, plan, take);
  if (!job.reports()) return;
  outputs.commit(keys);
  if (empty_slots != 0) {
    note(concat("no key was found for ", formats::counted(empty_slots, "slot"),
                ": a score that is NaN, as of a vector with NaN or infinity, is never chosen"));
  }

  if (!common.json) return;
  std::string report = dump({{"backend", to_string(context.backend())},
                             {"keys", describe(keys)},
                             {"queries", describe(queries)},
                             {"k", plan.k},
                             {"chunk_keys", chunk_keys},
                             {"output", name_or_null(options.output)},
                             {"scores", name_or_null(options.scores)},
                             {"index", name_or_null(options.save_index)}});
  if (!options.quiet) report.insert(report.size() - 1, R"(,"outputs":)" + json.text());
  std::cout << report << '\n';
}

int topk(const Common& common, const Options& options) {
  check_usage(options);
  apps::SearchOptions plan{parse_count("-k", options.k.value_or("1"), 1)};
  if (options.chunk_keys) plan.chunk_keys = parse_count("--chunk-keys", *options.chunk_keys, 1);
  const auto key_hints = formats::parse_vector_hints("--keys-as", options.keys_as.value_or(""));
  const auto query_hints =
      formats::parse_vector_hints("--queries-as", options.queries_as.value_or(""));
  const Job job = Job::join();
  if (job.reports()) check_outputs(common, options);

  const auto keys = open_vectors(options.keys, key_hints);
  if (options.queries) {
    search(common, job, options, plan, *keys, *open_vectors(*options.queries, query_hints));
    return Success;
  }
  formats::require_indexable(*keys);
  if (job.ranks) job.ranks->finish();
  if (!job.reports()) return Success;
  Outputs(options, 0, 0).commit(*keys);
  if (common.json) print({{"keys", describe(*keys)}, {"index", name_or_null(options.save_index)}});
  return Success;
}

}  // namespace

Command topk_command() {
  const auto options = std::make_shared<Options>();
  return {
      "topk",
      "Find each query's nearest keys by cosine, exactly, and print rows \"query key score\"",
      {{"KEYS", ".npy, .fvecs, .bvecs, GloVe, word2vec as text or binary, CSV, or a saved index",
        &options->keys, true},
       {"QUERIES", "The same. It may be left out with --save-index", &options->queries},
       {"-k", "Neighbours for each query", &options->k, false, "K"},
       output_option("-o,--output",
                     "Write the indices as .npy (or .ivecs, .csv, .tsv, .txt, .json)",
                     &options->output),
       output_option("--scores", "Write the scores as .npy (or .fvecs, .csv, .tsv, .txt, .json)",
                     &options->scores),
       output_option("--save-index", "Write the keys as an index file", &options->save_index),
       {"-q,--quiet", "Do not print the neighbours", &options->quiet},
       {"--chunk-keys", "The most keys on the device at once (default: by its memory)",
        &options->chunk_keys, false, "N"},
       {"--keys-as",
        "How to read KEYS, as a list of: header, no-header, labels, no-labels, blanks, commas, "
        "semicolons, tabs, decimal-comma, decimal-point, fvecs, bvecs",
        &options->keys_as, false, "LIST"},
       {"--queries-as", "The same for QUERIES", &options->queries_as, false, "LIST"}},
      [options](const Common& common) { return topk(common, *options); }};
}

}  // namespace myelin::cli
