#include "sim/checks/coverage.hpp"

#include <algorithm>

namespace myelin::sim {

Coverage::Entry& Coverage::entry_of(const Site& site) {
  if (site.id >= entries_.size()) entries_.resize(site.id + std::size_t{1});
  entries_[site.id].site = &site;
  return entries_[site.id];
}

void Coverage::on_decode(std::span<const Site* const> sites) {
  for (const Site* site : sites) entry_of(*site);
}

void Coverage::on_instruction(const Site& site, WarpId /*warp*/, LaneMask lanes) {
  if (lanes != 0) ++entry_of(site).runs;
}

Coverage::Files Coverage::files() const {
  Files files;
  for (const Entry& entry : entries_) {
    if (entry.site == nullptr) continue;
    for (const SourceLine& line : entry.site->lines) {
      if (line.line == 0) continue;
      std::uint64_t& runs = files[std::string(line.file)][line.line];
      runs = std::max(runs, entry.runs);
    }
  }
  return files;
}

std::string Coverage::lcov() const {
  std::string text;
  for (const auto& [file, lines] : files()) {
    text += "SF:" + file + "\n";
    std::size_t hit = 0;
    for (const auto& [line, runs] : lines) {
      text += "DA:" + std::to_string(line) + "," + std::to_string(runs) + "\n";
      if (runs != 0) ++hit;
    }
    text += "LF:" + std::to_string(lines.size()) + "\nLH:" + std::to_string(hit) + "\n";
    text += "end_of_record\n";
  }
  return text;
}

}  // namespace myelin::sim
