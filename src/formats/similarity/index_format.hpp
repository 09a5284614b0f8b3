// The file of a CosineIndex: a header, the keys and a checksum. The library itself uses this, so it
// needs nothing outside the standard library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace myelin::formats {

inline constexpr std::string_view kIndexMagic = "\x89MYELIX\n";

struct StoredKeys {
  std::size_t count = 0;
  std::size_t dim = 1;
  /// count x dim floats, inside the file.
  ByteView bytes;
};

/// Checks the whole file, its checksum too. Throws FormatError.
StoredKeys parse_index(InputFile& file);

/// Writes a file piece by piece. Everything here throws FormatError.
class IndexWriter {
 public:
  IndexWriter(const std::filesystem::path& path, std::size_t count, std::size_t dim);

  void append(std::span<const float> values) { write(std::as_bytes(values)); }
  /// The file, to be committed, once count x dim values have been appended.
  OutputFile finish() &&;

 private:
  void write(ByteView bytes);

  OutputFile file_;
  std::uint32_t checksum_ = 0;
};

}  // namespace myelin::formats
