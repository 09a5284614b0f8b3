#pragma once

#include <optional>

#include "formats/source.hpp"

namespace myelin::formats {

/// What a gzip or xz file holds, or nothing if it is neither. Throws FormatError for one that is
/// damaged or holds more than `most_bytes`, and for an archive of another kind.
std::optional<Bytes> decompressed(Source source, std::size_t most_bytes);

}  // namespace myelin::formats
