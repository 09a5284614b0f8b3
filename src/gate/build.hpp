// A CMake build folder: what it was configured with, and which files its compilers read.
#pragma once

#include <map>

#include "formats/descriptor.hpp"
#include "gate/checkout.hpp"

namespace myelin::gate {

/// For each file of the tree, the sources that include it. A source counts as its own reader.
using Readers = std::map<std::string, Paths>;

class Build {
 public:
  /// Throws std::invalid_argument unless `folder` was configured from `root`.
  Build(const fs::path& folder, fs::path root);

  const fs::path& folder() const { return folder_; }
  fs::path program() const { return folder_ / "bin/myelin"; }
  /// From CMake's cache. Empty if it is not there.
  std::string setting(const std::string& name) const;
  bool is_on(const std::string& name) const;

  Process command(const std::string& target, std::size_t jobs) const;
  /// Only of what has been built.
  Readers readers() const;
  /// Build tools go by modification times, which `mv` and `cp -p` carry over from an older file.
  /// This removes the objects of sources that were replaced that way.
  void drop_outdated_objects() const;

 private:
  struct Object {
    fs::path file;
    /// Those in the tree, relative to its root. The source comes first.
    Words inputs;
  };
  std::vector<Object> objects() const;

  fs::path folder_;
  fs::path root_;
  std::string cache_;
};

/// Waits for the folder's lock, which ./myelin and ./run-tests also take while they build.
formats::Descriptor lock_folder(const fs::path& folder);

/// When the file, or its name, last changed, in nanoseconds. It cannot be set back. 0 for no file.
std::int64_t change_time(const fs::path& file);

}  // namespace myelin::gate
