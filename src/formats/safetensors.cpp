#include "formats/safetensors.hpp"

#include <algorithm>
#include <optional>

#include "formats/binary.hpp"
#include "formats/json.hpp"

namespace myelin::formats {
namespace {

using nlohmann::json;

constexpr std::size_t kHeaderOffset = sizeof(std::uint64_t);
constexpr const char* kMetadataKey = "__metadata__";

/// Nothing for a type that is unknown or smaller than a byte; its tensors' sizes go unchecked.
std::optional<std::size_t> element_size(std::string_view type) {
  if (type == "BOOL" || type == "U8" || type == "I8" || type.starts_with("F8_")) return 1;
  if (type == "U16" || type == "I16" || type == "F16" || type == "BF16") return 2;
  if (type == "U32" || type == "I32" || type == "F32") return 4;
  if (type == "U64" || type == "I64" || type == "F64" || type == "C64") return 8;
  return std::nullopt;
}

std::optional<Shape> read_sizes(const json& list) {
  if (!list.is_array()) return std::nullopt;
  Shape sizes;
  for (const json& size : list) {
    if (!size.is_number_unsigned()) return std::nullopt;
    sizes.push_back(size.get<std::size_t>());
  }
  return sizes;
}

StoredTensor read_tensor(Source source, const std::string& name, const json& entry,
                         std::size_t data_start) {
  const auto field = [&] { return safetensors_entry(source, name); };
  const json& type = member(entry, "dtype");
  if (!type.is_string()) field().fail("its dtype is missing or not a string");
  const std::optional<Shape> shape = read_sizes(member(entry, "shape"));
  if (!shape) field().fail("its shape is missing or not a list of sizes");
  const Shape ends = read_sizes(member(entry, "data_offsets")).value_or(Shape());
  if (ends.size() != 2 || ends[0] > ends[1] || ends[1] > kMaxElements) {
    field().fail("its data_offsets are missing or not a start and an end");
  }

  StoredTensor tensor{name,          type.get<std::string>(), *shape,
                      kHeaderOffset, data_start + ends[0],    ends[1] - ends[0]};
  const std::size_t count = element_count(*shape, tensor.field(source, "shape", kHeaderOffset));
  if (const auto size = element_size(tensor.type); size && count * *size != tensor.data_size) {
    field().fail("{} {} takes {} bytes, but its data_offsets span {}", tensor.type,
                 shape_text(*shape), count * *size, tensor.data_size);
  }
  return tensor;
}

Metadata read_metadata(Source source, const json& entries) {
  if (entries.is_null()) return {};
  if (!entries.is_object()) safetensors_entry(source, kMetadataKey).fail("it is not an object");
  Metadata metadata;
  for (const auto& [key, value] : entries.get_ref<const json::object_t&>()) {
    if (!value.is_string()) safetensors_entry(source, key).fail("metadata must be a string");
    metadata.emplace(key, value.get<std::string>());
  }
  return metadata;
}

/// Every byte from `start` on must belong to exactly one tensor.
void require_exact_cover(Source source, std::vector<StoredTensor> tensors, std::size_t start) {
  order_by_place(source, tensors);
  std::size_t covered = start;
  for (const StoredTensor& tensor : tensors) {
    if (tensor.data_offset == covered) covered += tensor.data_size;
  }
  if (covered != source.bytes.size()) {
    Field{source.name, "data", covered}.fail("these bytes belong to no tensor");
  }
}

}  // namespace

const StoredTensor* Safetensors::find(const std::string& name) const {
  const auto found = std::ranges::partition_point(
      tensors, [&](const StoredTensor& tensor) { return tensor.name < name; });
  return found != tensors.end() && found->name == name ? &*found : nullptr;
}

bool looks_like_safetensors(ByteView bytes) {
  return bytes.size() > kHeaderOffset && as_text(bytes)[kHeaderOffset] == '{';
}

Safetensors parse_safetensors(Source source) {
  Cursor cursor(source);
  const std::string_view text = cursor.read_string("header");
  const json header = parse_json_object(text, cursor.field());

  Safetensors file;
  file.metadata = read_metadata(source, member(header, kMetadataKey));
  for (const auto& [name, entry] : header.get_ref<const json::object_t&>()) {
    if (name == kMetadataKey) continue;
    file.tensors.push_back(read_tensor(source, name, entry, cursor.position()));
  }
  require_exact_cover(source, file.tensors, cursor.position());
  return file;
}

Field safetensors_entry(Source source, const std::string& key) {
  const std::size_t place = Cursor(source).read_string("header").find('"' + key + '"');
  return {source.name, "header entry " + in_quotes(key),
          kHeaderOffset + (place == std::string_view::npos ? 0 : place)};
}

Bytes encode_safetensors(const std::vector<TensorToWrite>& tensors, const Metadata& metadata) {
  json header;
  header[kMetadataKey] = metadata;
  std::size_t end = 0;
  for (const TensorToWrite& tensor : tensors) {
    json& entry = header[tensor.name];
    entry["dtype"] = tensor.type;
    entry["shape"] = tensor.shape;
    entry["data_offsets"] = Shape{end, end + tensor.data.size()};
    end += tensor.data.size();
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), sizeof(std::uint64_t)), ' ');

  Bytes file;
  file.reserve(kHeaderOffset + text.size() + end);
  append_string(file, text);
  for (const TensorToWrite& tensor : tensors) append_bytes(file, tensor.data);
  return file;
}

}  // namespace myelin::formats
