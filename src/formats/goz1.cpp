#include "formats/goz1.hpp"

#include <cmath>
#include <myelin/ternary_types.hpp>

#include "formats/binary.hpp"
#include "formats/ternary/layouts.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kAlignment = 32;
constexpr std::uint32_t kMarker = 0x5CA1E021;
constexpr std::size_t kSmallestMetadataEntry = 16;
constexpr std::size_t kSmallestTensorRow = 24;

std::string_view read_text(Cursor& cursor, std::string_view name) {
  const std::string_view text = cursor.read_string(name);
  if (!is_utf8(text)) cursor.field().fail("{} is not UTF-8", in_quotes(text));
  return text;
}

void skip_metadata_entry(Cursor& cursor) {
  cursor.enter("metadata " + in_quotes(read_text(cursor, "key")));
  const auto type = cursor.read<std::uint32_t>("type");
  if (type == 0) {
    cursor.read<std::uint32_t>("value");
  } else if (type == 1) {
    read_text(cursor, "value");
  } else {
    cursor.field().fail("{} is not 0 (uint32) or 1 (string)", type);
  }
}

/// A scale or threshold. An f16 tensor has no use for them, and must hold `neutral`.
float read_setting(Cursor& cursor, std::string_view name, bool ternary, float neutral) {
  const auto value = cursor.read<float>(name);
  if (!ternary && value != neutral) {
    cursor.field().fail("it is {}, but must be {} for an f16 tensor", value, neutral);
  }
  if (!std::isfinite(value) || value < 0)
    cursor.field().fail("{} is negative or not finite", value);
  return value;
}

/// The end of a row, from version 2 on.
float read_scale(Cursor& cursor, std::uint32_t version, bool ternary) {
  const float scale = read_setting(cursor, "scale", ternary, 1);
  if (version >= 3) {
    const float relative = read_setting(cursor, "gif_threshold", ternary, 0);
    const float absolute = read_setting(cursor, "threshold_abs", ternary, 0);
    if (relative == 0 && absolute != 0) {
      cursor.field().fail("it is {}, but must be 0 when gif_threshold is 0", absolute);
    }
  }
  const auto marker = cursor.read<std::uint32_t>("marker");
  if (marker != kMarker) cursor.field().fail("{:#010x} is not {:#010x}", marker, kMarker);
  return scale;
}

/// `offset`, like the result's, counts from the start of the data.
Goz1Tensor read_row(Cursor& cursor, std::uint32_t version, std::size_t offset) {
  Goz1Tensor tensor;
  StoredTensor& stored = tensor.stored;
  stored.name = read_text(cursor, "name");
  cursor.enter("tensor " + in_quotes(stored.name));
  stored.shape = cursor.read_sizes();
  stored.shape_offset = cursor.field().offset;
  const std::size_t count = element_count(stored.shape, cursor.field());

  const auto type = cursor.read<std::uint32_t>("type");
  if (type > 1) cursor.field().fail("{} is not 0 (f16) or 1 (ternary)", type);
  const bool ternary = type == 1;
  stored.type = ternary ? kGoz1TernaryType : "F16";
  stored.data_size =
      round_up(ternary ? ceil_div(count, layouts::kGoz1TritsPerByte) : 2 * count, kAlignment);

  stored.data_offset = cursor.read<std::uint64_t>("offset");
  if (stored.data_offset != offset) {
    cursor.field().fail("it is {}, but the tensors before it take {} bytes", stored.data_offset,
                        offset);
  }
  if (offset > kMaxElements) cursor.field().fail("{} is too large", offset);
  if (version >= 2) tensor.scale = read_scale(cursor, version, ternary);
  return tensor;
}

}  // namespace

std::vector<Goz1Tensor> parse_goz1(Source source) {
  Cursor cursor(source);
  if (as_text(cursor.take(kGoz1Magic.size(), "magic")) != kGoz1Magic) {
    cursor.field().fail("not a GOZ1 file");
  }
  const auto version = cursor.read<std::uint32_t>("version");
  if (version < 1 || version > 3) cursor.field().fail("GOZ1 version {} is not 1, 2 or 3", version);
  const std::size_t count = cursor.read_count(kSmallestTensorRow, "tensor count");
  const std::size_t entries = cursor.read_count(kSmallestMetadataEntry, "metadata count");
  for (std::size_t entry = 0; entry < entries; ++entry) {
    cursor.enter("metadata entry " + std::to_string(entry));
    skip_metadata_entry(cursor);
  }

  std::vector<Goz1Tensor> tensors;
  std::size_t offset = 0;
  for (std::size_t index = 0; index < count; ++index) {
    cursor.enter("tensor " + std::to_string(index));
    tensors.push_back(read_row(cursor, version, offset));
    offset += tensors.back().stored.data_size;
  }

  cursor.enter("the tensor table");
  cursor.take(round_up(cursor.position(), kAlignment) - cursor.position(), "padding");
  for (Goz1Tensor& tensor : tensors) {
    tensor.stored.data_offset = cursor.position();
    cursor.enter("tensor " + in_quotes(tensor.stored.name));
    cursor.take(tensor.stored.data_size, "data");
  }
  return tensors;
}

}  // namespace myelin::formats
