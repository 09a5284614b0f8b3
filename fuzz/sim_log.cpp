// The log that programs under `myelin sim` write.
#include "cli/sim_log.hpp"

#include <algorithm>
#include <fstream>

#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  static const cli::SimLog log;
  std::ofstream(log.path(), std::ios::binary) << input;
  const auto found = unless_refused<std::runtime_error>([] { return log.read(); });
  const auto records = static_cast<std::size_t>(std::ranges::count(input, '\0')) + 1;
  require(!found || found->reports.size() <= records, "a record is one report at most");
}
