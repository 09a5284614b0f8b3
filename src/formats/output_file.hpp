#pragma once

#include <filesystem>
#include <string>

#include "formats/descriptor.hpp"
#include "formats/source.hpp"

namespace myelin::formats {

/// An output that appears whole or not at all. A command with several writes them all, then commits
/// them all. Without a commit nothing is left behind, and an older file stays as it was.
class OutputFile {
 public:
  /// Puts `bytes` on disk beside `path`, or beside its target if it is a symbolic link. A device or
  /// pipe, such as /dev/stdout, is only opened. Throws FormatError.
  static OutputFile write(const std::filesystem::path& path, Bytes bytes);

  /// For a file that is too large to hold: append its pieces, then commit it. A device or pipe gets
  /// each piece at once. Throws FormatError.
  static OutputFile begin(const std::filesystem::path& path);
  void append(ByteView bytes);
  /// Waits for the disk, so that a commit has only to rename.
  void finish();

  /// Moves the file into place, or sends the bytes to the device or pipe. Throws FormatError.
  void commit();

  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

 private:
  explicit OutputFile(const std::filesystem::path& path) : name_(path.string()) {}
  void stage();

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor staged_;
  Descriptor stream_;
  Bytes held_for_stream_;
};

/// Writes and commits one file. Throws FormatError.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace myelin::formats
