// myelin's own safetensors files. docs/formats.md fixes the layout.
#include <charconv>

#include "formats/binary.hpp"
#include "formats/ternary/matrix.hpp"
#include "formats/ternary/readers.hpp"

namespace myelin::formats {
namespace {

constexpr const char* kFormat = "myelin.ternary";
constexpr std::size_t kVersion = 1;
constexpr std::string_view kTrits = ".trits";
constexpr const char* kScales = ".scales";
constexpr const char* kColumns = ".columns";
constexpr const char* kGroupSize = ".group_size";
/// Signed, since PyTorch does little with unsigned words.
constexpr const char* kWordType = "I32";

std::size_t read_number(Source source, const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  if (found == metadata.end()) {
    safetensors_entry(source, "__metadata__").fail("the key {} is missing", in_quotes(key));
  }
  const std::string& text = found->second;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    safetensors_entry(source, key).fail("{} is not a whole number", in_quotes(text));
  }
  return number;
}

void check_version(Source source, const Metadata& metadata) {
  const std::size_t version = read_number(source, metadata, "version");
  if (version == kVersion) return;
  safetensors_entry(source, "version")
      .fail("the file has version {}, but this myelin reads version {}{}", version, kVersion,
            version > kVersion ? "; use a newer myelin" : "");
}

void require_layout(Source source, const StoredTensor& tensor, std::string_view type,
                    const Shape& shape) {
  if (tensor.type == type && tensor.shape == shape) return;
  safetensors_entry(source, tensor.name)
      .fail("it is {} {}, but the metadata calls for {} {}", in_quotes(tensor.type),
            shape_text(tensor.shape), in_quotes(type), shape_text(shape));
}

Weights load_packed(Source source, const TernaryShape& shape, const StoredTensor& trits,
                    const StoredTensor& scales) {
  const TensorData scale_data(source, scales);
  TernaryMatrix matrix{shape, load_all<std::uint32_t>(trits.data(source)),
                       load_all<float>(scale_data.bytes())};
  for (std::size_t index = 0; index < matrix.scales.size(); ++index) {
    scale_data.finite_scale(matrix.scales[index], index * sizeof(float));
  }
  return {.matrix = std::move(matrix)};
}

ListedTensor list_matrix(Source source, const Safetensors& file, const StoredTensor& trits) {
  const std::string name = trits.name.substr(0, trits.name.size() - kTrits.size());
  const TernaryShape shape{trits.shape.empty() ? 0 : trits.shape.front(),
                           read_number(source, file.metadata, name + kColumns),
                           read_number(source, file.metadata, name + kGroupSize)};
  if (shape.group_size == 0) safetensors_entry(source, name + kGroupSize).fail("it must not be 0");
  const StoredTensor* scales = file.find(name + kScales);
  if (scales == nullptr) {
    safetensors_entry(source, trits.name).fail("there is no tensor {}", in_quotes(name + kScales));
  }
  require_layout(source, trits, kWordType, {shape.rows, shape.words_per_row()});
  require_layout(source, *scales, "F32", {shape.rows, shape.groups_per_row()});
  element_count({shape.rows, shape.columns}, trits.field(source, "shape", trits.shape_offset));

  return {{name, "myelin", {shape.rows, shape.columns}, true},
          [source, shape, trits, scales = *scales] {
            return load_packed(source, shape, trits, scales);
          }};
}

bool is_scales_of_matrix(const Safetensors& file, const std::string& name) {
  return name.ends_with(kScales) &&
         file.find(name.substr(0, name.rfind(kScales)).append(kTrits)) != nullptr;
}

}  // namespace

bool is_packed_safetensors(const Safetensors& file) {
  const auto format = file.metadata.find("format");
  return format != file.metadata.end() && format->second == kFormat;
}

std::vector<ListedTensor> list_packed(Source source, const Safetensors& file) {
  check_version(source, file.metadata);
  std::vector<ListedTensor> listed;
  for (const StoredTensor& tensor : file.tensors) {
    if (tensor.name.ends_with(kTrits)) {
      listed.push_back(list_matrix(source, file, tensor));
    } else if (!is_scales_of_matrix(file, tensor.name)) {
      listed.push_back(passed_over(tensor));
    }
  }
  return listed;
}

Bytes encode_packed_safetensors(const TernaryMatrix& matrix, std::string_view name) {
  require_writable(matrix, name);
  const TernaryShape& shape = matrix.shape;
  // Packed anew, so that no reserved code or stray padding is written.
  const std::vector<std::uint32_t> words = gather_words(
      shape, [&](std::size_t row, std::size_t column) { return code_of(matrix, row, column); });
  const std::string stem(name);
  return encode_safetensors({{stem + std::string(kTrits),
                              kWordType,
                              {shape.rows, shape.words_per_row()},
                              std::as_bytes(std::span(words))},
                             {stem + kScales,
                              "F32",
                              {shape.rows, shape.groups_per_row()},
                              std::as_bytes(std::span(matrix.scales))}},
                            {{"format", kFormat},
                             {"version", std::to_string(kVersion)},
                             {stem + kColumns, std::to_string(shape.columns)},
                             {stem + kGroupSize, std::to_string(shape.group_size)}});
}

}  // namespace myelin::formats
