#pragma once

#include <string>

namespace myelin::cli {

/// A bar on standard error. On a terminal it is drawn in place. Anywhere else it is a line for each
/// tenth of the work.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// From 0 to 1.
  void show(double done);
  /// Makes room on a terminal for other text.
  void clear();

 private:
  std::string label_;
  bool on_terminal_;
  int percent_ = 0;
  std::size_t drawn_ = 0;
};

}  // namespace myelin::cli
