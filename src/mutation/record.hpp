// What an op's cases do with no mutant, and its form in a pipe or a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/meter.hpp"
#include "verify/runs.hpp"

namespace myelin::mutation {

/// What all of an op's cases ran, indexed as the survey is.
struct Reach {
  std::vector<bool> launched;
  std::vector<bool> lines;
};

/// One run of one case.
struct Probe {
  /// Among its op's cases.
  std::size_t input = 0;
  verify::Run run = {};
  std::uint64_t instructions = 0;
  /// A mutant meets the lowest first.
  std::uint64_t place = 0;
  /// For each mutant.
  std::vector<bool> reached = {};
  /// Of a counted case.
  detail::KernelWork work = {};
};

struct Record {
  Reach reach;
  /// The shortest first.
  std::vector<Probe> probes;
};

/// Flags may end early, where the rest are false.
inline bool holds(const std::vector<bool>& flags, std::size_t index) {
  return index < flags.size() && flags[index];
}

/// It has no version, since only the build that wrote it reads it.
std::string encode(const Record& record);
/// Nothing unless the bytes are a whole record of `cases` inputs, with no flag past `most_flags`.
std::optional<Record> decode_record(std::string_view bytes, std::size_t cases,
                                    std::size_t most_flags);

}  // namespace myelin::mutation
