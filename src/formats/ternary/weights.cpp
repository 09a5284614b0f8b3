#include "formats/ternary/weights.hpp"

#include <algorithm>

#include "formats/error.hpp"
#include "formats/gguf.hpp"
#include "formats/goz1.hpp"
#include "formats/input_file.hpp"
#include "formats/ternary/bitnet_config.hpp"
#include "formats/ternary/readers.hpp"

namespace myelin::formats {
namespace {

using Listing = std::vector<ListedTensor>;

Listing list_container(Source source, const std::function<ScaleChoice()>& choose_rule) {
  const std::string_view text = as_text(source.bytes);
  if (text.starts_with(kGgufMagic)) return list_gguf(source);
  if (text.starts_with(kGoz1Magic)) return list_goz1(source);
  const Field magic{source.name, "magic", 0};
  if (text.starts_with("\x93NUMPY")) {
    magic.fail("an .npy file holds no packed weights; convert it with `myelin ternary pack`");
  }
  if (!looks_like_safetensors(source.bytes)) {
    magic.fail("not a GGUF, safetensors or GOZ1 file: it starts with {}",
               in_quotes(text.substr(0, 16)));
  }
  const Safetensors file = parse_safetensors(source);
  return is_packed_safetensors(file) ? list_packed(source, file)
                                     : list_bitnet(source, file, choose_rule);
}

ScaleChoice choose_scale_rule(Source source, const LoadOptions& options,
                              const std::filesystem::path& config) {
  if (options.scale_rule) return {*options.scale_rule, "--scale"};
  const std::string problem =
      "BitNet weights do not say whether their scale multiplies or divides; pass "
      "--scale multiply|divide, or put the model's config.json beside them";
  if (config.empty()) throw FormatError(source.name, problem);
  try {
    return parse_bitnet_config(InputFile(config).source());
  } catch (const FormatError& error) {
    throw FormatError(source.name, problem + " (" + error.what() + ")");
  }
}

bool is_ternary(const ListedTensor& tensor) { return tensor.info.ternary; }

/// Names the ternary tensors, or else what the file holds instead.
std::string describe_candidates(const Listing& tensors) {
  constexpr std::size_t kMostShown = 8;
  if (tensors.empty()) return "the file holds no tensors";
  const bool any_ternary = std::ranges::any_of(tensors, is_ternary);
  std::string text =
      any_ternary ? "the ternary tensors are " : "the file has no ternary tensor, only ";
  std::size_t count = 0;
  for (const ListedTensor& tensor : tensors) {
    if (tensor.info.ternary != any_ternary || ++count > kMostShown) continue;
    if (count > 1) text += ", ";
    text += in_quotes(tensor.info.name);
    if (!any_ternary) text.append(" (").append(tensor.info.type).append(")");
  }
  if (count > kMostShown)
    text.append(" and ").append(std::to_string(count - kMostShown)).append(" more");
  return text;
}

const ListedTensor& only_ternary(Source source, const Listing& tensors) {
  const auto count = std::ranges::count_if(tensors, is_ternary);
  if (count == 1) return *std::ranges::find_if(tensors, is_ternary);
  throw FormatError(source.name, (count > 1 ? "choose a tensor with --tensor NAME; " : "") +
                                     describe_candidates(tensors));
}

/// An exact match wins over one that adds or drops ".weight".
const ListedTensor& find_named(Source source, const Listing& tensors, const std::string& name) {
  constexpr std::string_view kSuffix = ".weight";
  const std::string other = name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size())
                                                    : name + std::string(kSuffix);
  for (const std::string& spelling : {name, other}) {
    const auto matches = [&](const ListedTensor& tensor) { return tensor.info.name == spelling; };
    const auto found = std::ranges::find_if(tensors, matches);
    if (found == tensors.end()) continue;
    if (std::any_of(found + 1, tensors.end(), matches)) {
      throw FormatError(source.name, "several tensors are named " + in_quotes(spelling));
    }
    return *found;
  }
  throw FormatError(source.name,
                    "there is no tensor " + in_quotes(name) + "; " + describe_candidates(tensors));
}

}  // namespace

std::vector<TensorInfo> list_tensors(Source source) {
  std::vector<TensorInfo> infos;
  for (ListedTensor& tensor : list_container(source, {})) infos.push_back(std::move(tensor.info));
  return infos;
}

Weights load_weights(Source source, const LoadOptions& options,
                     const std::filesystem::path& config) {
  const Listing tensors =
      list_container(source, [&] { return choose_scale_rule(source, options, config); });
  const ListedTensor& chosen =
      options.tensor ? find_named(source, tensors, *options.tensor) : only_ternary(source, tensors);
  if (!chosen.info.ternary) {
    throw FormatError(source.name, "tensor " + in_quotes(chosen.info.name) + " is " +
                                       chosen.info.type + ", not ternary; " +
                                       describe_candidates(tensors));
  }
  Weights weights = chosen.load();
  weights.tensor = chosen.info;
  return weights;
}

Weights load_weights(const std::filesystem::path& path, const LoadOptions& options) {
  // Links are not followed: in Hugging Face's cache, only the link has config.json beside it.
  return load_weights(InputFile(path).source(), options, path.parent_path() / "config.json");
}

}  // namespace myelin::formats
