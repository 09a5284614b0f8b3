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
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// Valid as long as this object.
  Source source() const { return {bytes_, name_}; }

 private:
  std::string name_;
  std::shared_ptr<void> mapping_;
  Bytes copy_;
  ByteView bytes_;
};

}  // namespace myelin::formats
