// What the processes under `myelin sim` write down for it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace myelin::cli {

inline constexpr std::array kCountNames = {"launches", "warp_instructions", "lane_instructions",
                                           "global_sectors", "bank_conflicts"};

struct SimFindings {
  struct Report {
    std::string kind;
    std::string text;
  };

  /// Whether any process used the simulator.
  bool started = false;
  std::vector<Report> reports;
  std::set<std::string> inexact;
  std::map<std::string, std::array<std::uint64_t, kCountNames.size()>> counts;
  std::string coverage;
};

/// A temporary file.
class SimLog {
 public:
  SimLog();
  SimLog(const SimLog&) = delete;
  SimLog& operator=(const SimLog&) = delete;
  ~SimLog();

  const std::string& path() const { return path_; }
  SimFindings read() const;

 private:
  std::string path_;
};

}  // namespace myelin::cli
