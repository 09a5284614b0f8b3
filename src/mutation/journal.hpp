// The resume file: a heading, then a line for each mutant as soon as it is judged.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

#include "mutation/verdict.hpp"

namespace myelin::mutation {

struct Progress {
  /// Of the kernels and the cases. Empty if the text is.
  std::string fingerprint;
  /// By id.
  std::map<std::string, Verdict> verdicts;
};

/// Takes several files joined end to end too. Skips a line that an interruption cut short. Throws
/// std::invalid_argument, naming the line.
Progress parse_journal(std::string_view text);

std::string journal_heading(const std::string& fingerprint);
std::string journal_line(const std::string& id, const Verdict& verdict);

class Journal {
 public:
  /// Reads the file if it exists. Throws formats::FormatError, as do the other members.
  explicit Journal(std::filesystem::path path);

  /// Refuses a file that other kernels or cases made, and else opens it to add to it.
  const std::map<std::string, Verdict>& resume(const std::string& fingerprint);
  void add(const std::string& id, const Verdict& verdict);

 private:
  void append(const std::string& text);

  std::filesystem::path path_;
  Progress progress_;
  bool ends_in_mid_line_ = false;
  std::ofstream file_;
};

}  // namespace myelin::mutation
