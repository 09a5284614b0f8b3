// Records that are kept from one run to the next, in a file for each op.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "mutation/cases.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {

class Cache {
 public:
  /// Call it once the kernels are loaded. Throws formats::FormatError if there can be no folder.
  explicit Cache(std::filesystem::path folder);

  /// What was kept for these very cases of one op, by this very build, if it is still whole.
  std::optional<std::string> find(const std::vector<Case>& cases) const;
  /// Throws formats::FormatError.
  void keep(const std::vector<Case>& cases, const std::string& bytes) const;

 private:
  std::filesystem::path file_of(const std::vector<Case>& cases) const;
  std::string heading_of(const std::vector<Case>& cases, std::string_view bytes) const;

  std::filesystem::path folder_;
  Hash build_;
};

}  // namespace myelin::mutation
