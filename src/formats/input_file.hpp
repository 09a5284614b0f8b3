#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "formats/source.hpp"

namespace myelin::formats {

/// A file's bytes. A regular file is mapped, so only the parts in use are read; a pipe is read
/// whole.
class InputFile {
 public:
  /// Throws FormatError for what is missing, unreadable, a directory, empty or a Git LFS pointer.
  explicit InputFile(const std::filesystem::path& path);
  /// Borrows bytes that are in memory already.
  explicit InputFile(Source source) : name_(source.name), bytes_(source.bytes) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// Valid as long as this object.
  Source source() const { return {bytes_, name_}; }

  /// Tells that so many more bytes were read. Now and then it lets go of the pages in memory, so
  /// that a pass over a large file stays small. The source stays valid.
  void count_read(std::size_t bytes);

 private:
  std::string name_;
  std::shared_ptr<void> mapping_;
  Bytes copy_;
  ByteView bytes_;
  std::size_t resident_ = 0;
};

}  // namespace myelin::formats
