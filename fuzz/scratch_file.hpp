#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "harness.hpp"

namespace myelin::fuzz {

/// A file in memory, for a reader that takes a path.
class ScratchFile {
 public:
  std::string holding(std::string_view bytes) const {
    const auto size = static_cast<ssize_t>(bytes.size());
    require(ftruncate(file_, size) == 0 && pwrite(file_, bytes.data(), bytes.size(), 0) == size &&
                lseek(file_, 0, SEEK_SET) == 0,
            "the harness can write its file");
    return "/proc/self/fd/" + std::to_string(file_);
  }

 private:
  int file_ = memfd_create("fuzz", MFD_CLOEXEC);
};

}  // namespace myelin::fuzz
