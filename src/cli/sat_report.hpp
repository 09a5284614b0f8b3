// What `myelin sat` prints.
#pragma once

#include <string_view>

#include "apps/sat/certify.hpp"
#include "formats/sat/dimacs.hpp"

namespace myelin::cli {

struct SatRun {
  const formats::Dimacs& dimacs;
  const SatOptions& options;
  std::string_view rule;
  Backend backend;
  const apps::Certified& result;
  bool interrupted;
};

/// As the SAT competitions ask, or as JSON. Gives the exit code.
int report_sat(const SatRun& run, bool json);

}  // namespace myelin::cli
