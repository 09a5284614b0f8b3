// What `myelin mutate --cache` keeps: a record is refused, or is within its limits and is read back
// as it is written.
#include "harness.hpp"
#include "mutation/record.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  constexpr std::size_t kCases = 5;
  constexpr std::size_t kFlags = 300;
  const auto record = mutation::decode_record(input, kCases, kFlags);
  if (!record) return;
  require(record->reach.launched.size() <= kFlags && record->reach.lines.size() <= kFlags,
          "there are no more flags than mutants or lines");
  for (const mutation::Probe& probe : record->probes)
    require(probe.input < kCases && probe.reached.size() <= kFlags, "a run is of a known case");

  const std::string bytes = encode(*record);
  const auto again = mutation::decode_record(bytes, kCases, kFlags);
  require(again && again->reach.lines == record->reach.lines && encode(*again) == bytes,
          "a record is read back the same");
}
