#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace myelin::formats {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;
/// Sizes of an array, the slowest dimension first.
using Shape = std::vector<std::size_t>;

/// What a parser reads: a whole file's bytes, and its name for messages. It owns neither.
struct Source {
  ByteView bytes;
  std::string_view name;
};

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteView as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace myelin::formats
