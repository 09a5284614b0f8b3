#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <myelin/ternary.hpp>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/tensors.hpp"
#include "formats/error.hpp"
#include "formats/output_file.hpp"
#include "formats/ternary/weights.hpp"
#include "formats/text.hpp"
#include "verify/cases/ternary_modes.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using formats::FormatError;
using verify::Tensor;

/// TQ2_0 has a scale for this many columns.
constexpr std::size_t kGgufBlock = 256;

struct Options {
  std::string weights;
  std::string x;
  std::optional<std::string> output;
  std::optional<std::string> tensor;
  std::optional<std::string> scale;
  std::optional<std::string> group_size;
  std::optional<std::string> mode;
};

/// A weight file of any kind. An .npy file holds dense weights, which are quantised.
class WeightFile {
 public:
  WeightFile(const Options& options, std::size_t default_group_size)
      : path_(options.weights), file_(path_) {
    if (formats::as_text(file_.source().bytes).starts_with(formats::kNpyMagic)) {
      read_dense(options, default_group_size);
    } else {
      read_packed(options);
    }
  }

  const formats::Weights& weights() const { return weights_; }
  const TernaryShape& shape() const { return weights_.matrix.shape; }

  const TernaryMatrix& matrix(const Context& context) {
    if (!dense_) return weights_.matrix;
    weights_.matrix = ternary_quantize(context, *dense_, shape());
    note_rounding(context, *dense_);
    dense_.reset();
    return weights_.matrix;
  }

  Json describe() const {
    Json report = {{"tensor", weights_.tensor.name},
                   {"type", weights_.tensor.type},
                   {"rows", shape().rows},
                   {"columns", shape().columns},
                   {"group_size", shape().group_size},
                   {"scale", "multiply"}};
    if (weights_.scale_absent) report["scale"] = "absent";
    if (divides()) report["scale"] = "divide";
    return report;
  }

 private:
  bool divides() const {
    return weights_.scale_choice && weights_.scale_choice->rule == formats::ScaleRule::Divide;
  }

  void read_dense(const Options& options, std::size_t default_group_size) {
    const formats::NpyArray array(file_.source());
    const formats::Shape& sizes = array.shape();
    if (sizes.size() != 2) {
      throw FormatError(path_.string(), "weights must be a matrix [M, K], but the shape is " +
                                            formats::shape_text(sizes));
    }
    dense_ = array.as<float>();
    if (const auto bad =
            std::ranges::find_if_not(*dense_, [](float w) { return std::isfinite(w); });
        bad != dense_->end()) {
      const auto at = static_cast<std::size_t>(bad - dense_->begin());
      throw FormatError(path_.string(),
                        fmt::format("weight [{}, {}] is {}", at / sizes[1], at % sizes[1], *bad));
    }
    weights_.tensor = {options.tensor.value_or("weight"),
                       std::string(formats::dtype_name(array.dtype())), sizes};
    weights_.matrix.shape = {sizes[0], sizes[1],
                             options.group_size
                                 ? parse_count("--group-size", *options.group_size, 1)
                                 : default_group_size};
  }

  void read_packed(const Options& options) {
    if (options.group_size)
      throw FormatError(path_.string(),
                        "--group-size is for .npy weights; this file has its own groups");
    formats::LoadOptions load{options.tensor};
    if (options.scale)
      load.scale_rule =
          *options.scale == "divide" ? formats::ScaleRule::Divide : formats::ScaleRule::Multiply;
    weights_ = formats::load_weights(file_.source(), load, path_.parent_path() / "config.json");
    if (weights_.scale_choice) {
      note(fmt::format("{} by weight_scale, as {} says", divides() ? "dividing" : "multiplying",
                       weights_.scale_choice->origin));
    } else if (options.scale) {
      note("--scale is for BitNet safetensors only, and has no effect on this file");
    }
    if (weights_.scale_absent)
      note("this GOZ1 file is of version 1: its scale is absent, so the bare trits are used");
  }

  /// Weights that are ternary already come through exactly. For any others the user should know.
  void note_rounding(const Context& context, const std::vector<float>& dense) const {
    const TernaryMatrix& matrix = weights_.matrix;
    const auto trits = unpack_ternary(context, matrix.words, shape().rows, shape().columns);
    double lost = 0;
    double whole = 0;
    for (std::size_t i = 0; i < dense.size(); ++i) {
      const std::size_t group =
          i / shape().columns * shape().groups_per_row() + i % shape().columns / shape().group_size;
      lost += std::pow(
          static_cast<double>(dense[i]) - static_cast<double>(matrix.scales[group]) * trits[i], 2);
      whole += std::pow(static_cast<double>(dense[i]), 2);
    }
    if (lost == 0) return;
    note(
        fmt::format("the weights are not ternary in groups of {}; quantising changed them by "
                    "{:.3g}% (root mean square)",
                    shape().group_size, 100 * std::sqrt(lost / whole)));
  }

  fs::path path_;
  formats::InputFile file_;
  formats::Weights weights_;
  std::optional<std::vector<float>> dense_;
};

int pack(const Common& common, const Options& options) {
  const std::string output = options.output.value_or("");
  const bool gguf = formats::extension_of(output) == ".gguf";
  if (!gguf && formats::extension_of(output) != ".safetensors") {
    throw FormatError(output, "the output's name must end in .safetensors or .gguf");
  }
  refuse_overwriting(output, options.weights);
  WeightFile file(options, gguf ? kGgufBlock : TernaryShape{}.group_size);
  const Context context = common.open_context();
  const TernaryMatrix& matrix = file.matrix(context);
  const std::string& name = file.weights().tensor.name;

  formats::EncodedGguf encoded =
      gguf ? formats::encode_tq2_gguf(matrix, name)
           : formats::EncodedGguf{formats::encode_packed_safetensors(matrix, name)};
  if (encoded.scale_rounding != 0) {
    note(fmt::format("TQ2_0 holds scales as fp16, which changed them by up to {:.3g}%",
                     100 * encoded.scale_rounding));
  }
  const std::size_t bytes = encoded.bytes.size();
  formats::OutputFile::write(output, std::move(encoded.bytes)).commit();

  if (common.json) {
    print({{"backend", to_string(context.backend())},
           {"weights", file.describe()},
           {"output", output},
           {"bytes", bytes}});
  } else {
    note(fmt::format("wrote {}: {} x {}, {} bytes", output, matrix.shape.rows, matrix.shape.columns,
                     bytes));
  }
  return Success;
}

Tensor read_activations(const std::string& path, const TernaryShape& weights) {
  const formats::NpyArray array{fs::path(path)};
  const formats::Shape& shape = array.shape();
  if (shape.empty() || shape.size() > 2 || shape[0] != weights.columns) {
    const bool transposed = shape.size() == 2 && shape[1] == weights.columns;
    throw FormatError(
        path, fmt::format("the shape is {0}, but weights of [{1}, {2}] need [{2}] or [{2}, N]{3}",
                          formats::shape_text(shape), weights.rows, weights.columns,
                          transposed ? "; transpose it" : ""));
  }
  return read_tensor(array, dtype_for(array, {verify::Dtype::F32, verify::Dtype::I8}));
}

int matmul(const Common& common, const Options& options) {
  if (options.output) {
    check_array_name(*options.output);
    refuse_overwriting(*options.output, options.weights);
    refuse_overwriting(*options.output, options.x);
  }
  WeightFile file(options, TernaryShape{}.group_size);
  const Tensor x = read_activations(options.x, file.shape());
  const std::string mode_name = options.mode.value_or(verify::ternary_mode_names().front());
  const TernaryMode mode = verify::ternary_mode_named(mode_name);
  const std::size_t batch = x.shape().size() == 2 ? x.shape()[1] : 1;
  verify::Shape shape = x.shape();
  shape[0] = file.shape().rows;
  check_product_size(file.shape().rows, file.shape().columns, batch);

  const Context context = common.open_context();
  const TernaryWeights weights(context, file.matrix(context));
  const Tensor y(shape,
                 x.dtype() == verify::Dtype::F32
                     ? ternary_gemm(context, weights, x.values<float>(), batch, mode)
                     : ternary_gemm(context, weights, x.values<std::int8_t>(), {}, batch, mode));
  if (options.output)
    formats::OutputFile::write(*options.output, encode_for(*options.output, y)).commit();

  if (common.json) {
    std::string report = dump({{"backend", to_string(context.backend())},
                               {"weights", file.describe()},
                               {"mode", mode_name},
                               {"shape", shape},
                               {"output", options.output ? Json(*options.output) : Json()}});
    if (!options.output)
      report.insert(report.size() - 1, R"(,"outputs":{"y":)" + to_json_text(y) + "}");
    std::cout << report << '\n';
  } else if (options.output) {
    note(fmt::format("wrote {}: {}, computed on {}", *options.output, formats::shape_text(shape),
                     to_string(context.backend())));
  } else {
    std::cout << to_rows(y, ' ');
  }
  return Success;
}

int list(const Common& common, const Options& options) {
  const formats::InputFile file(options.weights);
  Json tensors = Json::array();
  for (const formats::TensorInfo& tensor : formats::list_tensors(file.source())) {
    tensors.push_back({{"name", tensor.name},
                       {"type", tensor.type},
                       {"shape", tensor.shape},
                       {"ternary", tensor.ternary}});
    if (common.json) continue;
    std::cout << fmt::format("{:<9}{:<9} {:<17} {}\n", tensor.ternary ? "ternary" : "-",
                             formats::printable(tensor.type), formats::shape_text(tensor.shape),
                             formats::printable(tensor.name));
  }
  if (common.json) print({{"tensors", tensors}});
  return Success;
}

}  // namespace

Command ternary_command() {
  const auto options = std::make_shared<Options>();
  const auto with = [options](int (*run)(const Common&, const Options&)) {
    return [=](const Common& common) { return run(common, *options); };
  };
  const Option weights{"WEIGHTS",
                       "A GGUF, safetensors or GOZ1 file, or dense weights [M, K] in .npy",
                       &options->weights, true};
  const Option tensor{"--tensor", "The tensor's name, in a file that has several", &options->tensor,
                      false, "NAME"};
  const Option scale{"--scale",       "What weight_scale does in a BitNet file with no config.json",
                     &options->scale, false,
                     "RULE",          {"multiply", "divide"}};
  const Option group_size{
      "--group-size", "Columns that share a scale, for .npy weights (default: 128; 256 into GGUF)",
      &options->group_size, false, "G"};

  Command ternary{"ternary", "Pack ternary weights and multiply by them"};
  ternary.subcommands = {
      {"pack",
       "Quantise or convert weights",
       {weights,
        output_option("-o,--output", "A .safetensors file, or a .gguf file as TQ2_0",
                      &options->output, "FILE", true),
        tensor, scale, group_size},
       with(pack)},
      {"matmul",
       "Y = W X",
       {weights,
        {"X", "Activations [K] or [K, N] in .npy; int8 stays int8", &options->x, true},
        output_option("-o,--output",
                      "Write Y as .npy (or .csv, .tsv, .txt, .json) and do not print it",
                      &options->output),
        tensor,
        scale,
        group_size,
        {"--mode", "How the product is summed (default: limbs)", &options->mode, false, "MODE",
         verify::ternary_mode_names()}},
       with(matmul)},
      {"list",
       "List a file's tensors",
       {{"WEIGHTS", "A GGUF, safetensors or GOZ1 file", &options->weights, true}},
       with(list)}};
  return ternary;
}

}  // namespace myelin::cli
