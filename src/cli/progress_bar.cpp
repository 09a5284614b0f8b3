#include "cli/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace myelin::cli {

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double done) {
  constexpr int kCells = 30;
  const int percent = std::clamp(static_cast<int>(100 * done), 0, 100);
  const int step = on_terminal_ ? 1 : 10;
  if (percent / step <= percent_ / step) return;
  percent_ = percent;

  std::string bar(kCells * percent / 100, '#');
  bar.resize(kCells, '.');
  const std::string line = "myelin: " + label_ + " [" + bar + "] " + std::to_string(percent) + '%';
  std::cerr << (on_terminal_ ? '\r' + line : line + '\n');
  if (on_terminal_) drawn_ = line.size();
}

void ProgressBar::clear() {
  if (drawn_ != 0) std::cerr << '\r' + std::string(std::exchange(drawn_, 0), ' ') + '\r';
}

}  // namespace myelin::cli
