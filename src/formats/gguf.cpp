#include "formats/gguf.hpp"

#include <algorithm>
#include <array>
#include <myelin/ternary_types.hpp>

#include "formats/binary.hpp"
#include "formats/error.hpp"
#include "formats/ternary/layouts.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kDefaultAlignment = 32;
constexpr std::size_t kSmallestMetadataEntry = 13;
constexpr std::size_t kSmallestTensorEntry = 24;

struct TensorType {
  std::string_view name;
  std::size_t block_elements = 1;
  /// 0 where it is not known, so that only the start of the data is checked.
  std::size_t block_bytes = 0;
  std::size_t tail_bytes = 0;
};

using namespace layouts;

/// By type id. 36 to 38 are bitnet.cpp's, and 39 means one thing to ggml and another to it.
// clang-format off
constexpr std::array<TensorType, 42> kTensorTypes = {{
    {"F32", 1, 4}, {"F16", 1, 2}, {"Q4_0", 32, 18}, {"Q4_1", 32, 20}, {"Q4_2"},
    {"Q4_3"}, {"Q5_0", 32, 22}, {"Q5_1", 32, 24}, {"Q8_0", 32, 34}, {"Q8_1"},
    {"Q2_K", 256, 84}, {"Q3_K", 256, 110}, {"Q4_K", 256, 144}, {"Q5_K", 256, 176}, {"Q6_K", 256, 210},
    {"Q8_K", 256, 292}, {"IQ2_XXS", 256, 66}, {"IQ2_XS", 256, 74}, {"IQ3_XXS", 256, 98}, {"IQ1_S", 256, 50},
    {"IQ4_NL", 32, 18}, {"IQ3_S", 256, 110}, {"IQ2_S", 256, 82}, {"IQ4_XS", 256, 136}, {"I8", 1, 1},
    {"I16", 1, 2}, {"I32", 1, 4}, {"I64", 1, 8}, {"F64", 1, 8}, {"IQ1_M", 256, 56},
    {"BF16", 1, 2}, {"Q4_0_4_4"}, {"Q4_0_4_8"}, {"Q4_0_8_8"},
    {"TQ1_0", kTqBlockWeights, kTq1CodeBytes + kTqScaleBytes},
    {"TQ2_0", kTqBlockWeights, kTq2CodeBytes + kTqScaleBytes},
    {"I2_S", kI2sBlockWeights, kI2sBlockBytes, kI2sTailBytes},
    {"I8_S"}, {"TL1"}, {"MXFP4 or TL2"},
    {"NVFP4", 64, 36}, {"Q1_0", 128, 18},
}};
// clang-format on

constexpr std::uint32_t kUint32Value = 4;
constexpr std::uint32_t kStringValue = 8;
constexpr std::uint32_t kArrayValue = 9;
/// The fewest bytes that a metadata value takes, by type.
constexpr std::array<std::size_t, 13> kValueSizes = {1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8};

void check_version(Cursor& cursor) {
  const auto version = cursor.read<std::uint32_t>("version");
  if (version != 0 && (version & 0xFFFFFF) == 0) {
    cursor.field().fail("the file is big-endian; only little-endian GGUF is read");
  }
  if (version != 2 && version != 3) cursor.field().fail("GGUF version {} is not 2 or 3", version);
}

std::uint32_t read_value_type(Cursor& cursor) {
  const auto type = cursor.read<std::uint32_t>("type");
  if (type >= kValueSizes.size()) cursor.field().fail("{} is not a type of value", type);
  return type;
}

void skip_values(Cursor& cursor, std::uint32_t type, std::size_t count, int depth) {
  constexpr int kMaxDepth = 16;
  if (depth > kMaxDepth) cursor.field().fail("arrays nest more than {} deep", kMaxDepth);
  if (type == kStringValue) {
    for (std::size_t item = 0; item < count; ++item) cursor.read_string("value");
  } else if (type == kArrayValue) {
    for (std::size_t item = 0; item < count; ++item) {
      const std::uint32_t inner = read_value_type(cursor);
      skip_values(cursor, inner, cursor.read_count(kValueSizes[inner], "array length"), depth + 1);
    }
  } else {
    cursor.take(count * kValueSizes[type], "value");
  }
}

/// Passes over the metadata, of which only the alignment matters.
std::size_t read_alignment(Cursor& cursor, std::size_t entries) {
  std::size_t alignment = kDefaultAlignment;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    cursor.enter("metadata entry " + std::to_string(entry));
    const std::string_view key = cursor.read_string("key");
    cursor.enter("metadata " + in_quotes(key));
    const std::uint32_t type = read_value_type(cursor);
    if (key != "general.alignment") {
      skip_values(cursor, type, 1, 0);
      continue;
    }
    if (type != kUint32Value) cursor.field().fail("it is {}, but must be 4 (uint32)", type);
    alignment = cursor.read<std::uint32_t>("value");
    if (!std::has_single_bit(alignment)) cursor.field().fail("{} is not a power of 2", alignment);
  }
  return alignment;
}

/// The data offset of the result counts from the start of the data.
StoredTensor read_tensor(Cursor& cursor, std::size_t alignment) {
  StoredTensor tensor;
  tensor.name = cursor.read_string("name");
  cursor.enter("tensor " + in_quotes(tensor.name));
  tensor.shape = cursor.read_sizes();
  std::ranges::reverse(tensor.shape);
  tensor.shape_offset = cursor.field().offset;
  const std::size_t count = element_count(tensor.shape, cursor.field());

  const auto id = cursor.read<std::uint32_t>("type");
  const TensorType type = id < kTensorTypes.size() ? kTensorTypes[id] : TensorType{};
  tensor.type = type.name.empty() ? "type " + std::to_string(id) : std::string(type.name);
  tensor.data_size = ceil_div(count, type.block_elements) * type.block_bytes + type.tail_bytes;

  tensor.data_offset = cursor.read<std::uint64_t>("offset");
  if (tensor.data_offset > kMaxElements) cursor.field().fail("{} is too large", tensor.data_offset);
  if (tensor.data_offset % alignment != 0) {
    cursor.field().fail("{} is not a multiple of the alignment, {}", tensor.data_offset, alignment);
  }
  return tensor;
}

}  // namespace

std::vector<StoredTensor> parse_gguf(Source source) {
  Cursor cursor(source);
  if (as_text(cursor.take(kGgufMagic.size(), "magic")) != kGgufMagic) {
    cursor.field().fail("not a GGUF file");
  }
  check_version(cursor);
  const std::size_t count = cursor.read_count(kSmallestTensorEntry, "tensor count");
  const std::size_t alignment =
      read_alignment(cursor, cursor.read_count(kSmallestMetadataEntry, "metadata count"));

  std::vector<StoredTensor> tensors;
  for (std::size_t index = 0; index < count; ++index) {
    cursor.enter("tensor " + std::to_string(index));
    tensors.push_back(read_tensor(cursor, alignment));
  }
  for (StoredTensor& tensor : tensors) tensor.data_offset += round_up(cursor.position(), alignment);
  order_by_place(source, tensors);
  return tensors;
}

Bytes encode_gguf(std::string_view name, std::string_view type, const Shape& shape, ByteView data) {
  constexpr std::size_t kLongestName = 63;
  if (name.size() > kLongestName) {
    throw FormatError("the tensor name " + in_quotes(name) + " is over ggml's limit of 63 bytes");
  }
  std::uint32_t type_id = 0;
  while (kTensorTypes.at(type_id).name != type) ++type_id;

  Bytes file;
  append_bytes(file, as_bytes(kGgufMagic));
  append<std::uint32_t>(file, 3);  // version
  append<std::uint64_t>(file, 1);  // tensors
  append<std::uint64_t>(file, 2);  // metadata entries
  append_string(file, "general.architecture");
  append(file, kStringValue);
  append_string(file, "myelin");
  append_string(file, "general.quantization_version");
  append(file, kUint32Value);
  append<std::uint32_t>(file, 2);

  append_string(file, name);
  append(file, static_cast<std::uint32_t>(shape.size()));
  for (std::size_t axis = shape.size(); axis-- > 0;) append<std::uint64_t>(file, shape[axis]);
  append(file, type_id);
  append<std::uint64_t>(file, 0);  // offset

  file.resize(round_up(file.size(), kDefaultAlignment));
  append_bytes(file, data);
  file.resize(round_up(file.size(), kDefaultAlignment));
  return file;
}

}  // namespace myelin::formats
