#include "cli/sim_log.hpp"

#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sim/cudart/settings.hpp"

namespace myelin::cli {
namespace {

using namespace sim::cudart;

std::uint64_t count_in(const std::string& field) {
  std::uint64_t count = 0;
  const char* end = field.data() + field.size();
  const auto result = std::from_chars(field.data(), end, count);
  if (result.ec != std::errc() || result.ptr != end)
    throw std::runtime_error(
        "the simulator's log is damaged: a count is missing; is the disk full?");
  return count;
}

void add_record(SimFindings& found, const std::string& record) {
  std::istringstream fields(record);
  const auto next = [&] {
    std::string field;
    std::getline(fields, field, kFieldEnd);
    return field;
  };
  const std::string type = next();
  if (type == kStartRecord) found.started = true;
  if (type == kReportRecord) found.reports.push_back({next(), next()});
  if (type == kInexactRecord) found.inexact.insert(next());
  if (type == kCoverageRecord) found.coverage += next();
  if (type == kCountsRecord) {
    for (std::uint64_t& count : found.counts[next()]) count += count_in(next());
  }
}

}  // namespace

SimLog::SimLog() : path_(absolute(std::filesystem::temp_directory_path() / "myelin-sim-XXXXXX")) {
  const int file = mkstemp(path_.data());
  if (file < 0) throw std::runtime_error("cannot create " + path_ + ": " + std::strerror(errno));
  close(file);
}

SimLog::~SimLog() { unlink(path_.c_str()); }

SimFindings SimLog::read() const {
  std::ifstream file(path_, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path_);
  SimFindings found;
  for (std::string record; std::getline(file, record, kRecordEnd);) add_record(found, record);
  return found;
}

}  // namespace myelin::cli
