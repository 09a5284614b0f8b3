// The GGUF container, versions 2 and 3.
#pragma once

#include <string_view>
#include <vector>

#include "formats/stored_tensor.hpp"

namespace myelin::formats {

inline constexpr std::string_view kGgufMagic = "GGUF";

/// The tensors in the order of their data. Types have ggml's names.
std::vector<StoredTensor> parse_gguf(Source source);

/// A version 3 file with one tensor.
Bytes encode_gguf(std::string_view name, std::string_view type, const Shape& shape, ByteView data);

}  // namespace myelin::formats
