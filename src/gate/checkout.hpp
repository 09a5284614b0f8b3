// A git working tree, and how it differs from a base commit. Paths are relative to its root.
#pragma once

#include <optional>
#include <set>

#include "gate/process.hpp"

namespace myelin::gate {

using Paths = std::set<std::string>;

class Checkout {
 public:
  /// The checkout that holds the current folder. The base is the merge base of HEAD and `revision`,
  /// which by default is the main branch. Throws std::invalid_argument if either cannot be found.
  explicit Checkout(const std::optional<std::string>& revision);

  const fs::path& root() const { return root_; }
  const std::string& revision() const { return revision_; }
  /// The full hash.
  const std::string& base() const { return base_; }

  /// All that git does not ignore.
  Paths files() const;
  bool is_tracked(const std::string& path) const;
  /// Added, changed or deleted since the base, committed or not.
  Paths changed_files() const;
  /// The lines of today's file that are new, and those on both sides of a deletion.
  std::set<std::size_t> changed_lines(const std::string& path) const;

  std::optional<std::string> file_at_base(const std::string& path) const;
  /// The values of a trailer in the messages of the commits since the base.
  Words trailers(const std::string& key) const;
  void archive_base(const fs::path& tar) const;

 private:
  Outcome try_git(const Words& arguments) const;
  std::string git(const Words& arguments) const;
  std::optional<std::string> commit_of(const std::string& revision) const;
  std::string main_branch() const;

  fs::path root_;
  std::string revision_;
  std::string base_;
};

}  // namespace myelin::gate
