// DIMACS CNF, as it is published. docs/formats.md says what is accepted.
#pragma once

#include <string>
#include <vector>

#include <myelin/sat_types.hpp>

#include "formats/input_file.hpp"

namespace myelin::formats {

inline constexpr std::size_t kMostUnpackedBytes = std::size_t{1} << 30;

struct Dimacs {
  Cnf cnf;
  std::size_t clauses = 0;
  /// Of the first clause with no literal, or 0.
  std::size_t empty_clause_line = 0;
  /// What is amiss, but leaves the formula plain. Each names the file and line.
  std::vector<std::string> warnings;
};

/// Plain, gzip or xz, by the first bytes. Throws FormatError.
Dimacs read_dimacs(InputFile& file, std::size_t most_unpacked_bytes = kMostUnpackedBytes);

}  // namespace myelin::formats
