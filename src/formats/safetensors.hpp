// The safetensors container.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/stored_tensor.hpp"

namespace myelin::formats {

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
  /// Sorted by name. JSON has no fixed places, so each shape_offset is the header's.
  std::vector<StoredTensor> tensors;
  Metadata metadata;

  /// Null if there is none of that name.
  const StoredTensor* find(const std::string& name) const;
};

/// The format has no magic, but its JSON header always starts at the same byte.
bool looks_like_safetensors(ByteView bytes);

Safetensors parse_safetensors(Source source);

/// The header's entry for `key`, a tensor or a metadata key. It searches, so call it only to fail.
Field safetensors_entry(Source source, const std::string& key);

struct TensorToWrite {
  std::string name;
  std::string type;
  Shape shape;
  ByteView data;
};

/// All names and metadata must be UTF-8.
Bytes encode_safetensors(const std::vector<TensorToWrite>& tensors, const Metadata& metadata);

}  // namespace myelin::formats
