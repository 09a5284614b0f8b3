// Mutants under names that outlive an edit elsewhere in their file, and a move of the checkout.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runtime/mutator.hpp"

namespace myelin::mutation {

/// Where myelin's own source was when it was built.
std::filesystem::path source_root();

/// From the root of the project that holds the file: myelin's, or else the nearest folder with a
/// .git, or else the outermost with a CMakeLists.txt.
std::string name_in_project(const std::filesystem::path& file);

struct SourceFile {
  std::filesystem::path path;
  std::string name;
  /// Empty if the file is no longer there.
  std::vector<std::string> lines;

  /// Counted from 1. Empty if there is no such line.
  std::string text_of(std::uint32_t line) const;
  /// A hash of its text without spaces, and for a repeated line which one it is.
  std::string key_of(std::uint32_t line) const;
};

struct Mutant {
  /// FILE:KEY:OPERATOR
  std::string id;
  const SourceFile* file = nullptr;
  std::uint32_t line = 0;
  std::string operator_name;
};

struct CodeLine {
  const SourceFile* file = nullptr;
  std::uint32_t line = 0;
};

/// Both lists are in the order of the survey.
class Catalog {
 public:
  explicit Catalog(const detail::Survey& survey);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  const std::vector<Mutant>& mutants() const { return mutants_; }
  const std::vector<CodeLine>& lines() const { return lines_; }
  const std::map<std::string, SourceFile>& files() const { return files_; }

 private:
  const SourceFile& load(const std::string& path);

  std::map<std::string, SourceFile> files_;
  std::vector<Mutant> mutants_;
  std::vector<CodeLine> lines_;
};

}  // namespace myelin::mutation
