// What ptxas says of each kernel: a log is refused, or each of its rows is whole.
#include "budget/ptxas_log.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const auto rows = unless_refused<std::invalid_argument>(
      [&] { return budget::parse_ptxas_log(input, "sm_90"); });
  if (!rows) return;
  for (const budget::Row& row : *rows) {
    for (const char* name : {"registers", "spill_bytes", "stack_bytes", "shared_bytes"})
      require(row.counts.contains(name), "a row has every count");
  }
}
