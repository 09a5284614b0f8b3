#pragma once

#include <string_view>
#include <vector>

#include "budget/manifest.hpp"

namespace myelin::budget {

/// A row for each kernel that ptxas compiled for `architecture`, such as "sm_90", sorted by name.
/// Its counts are registers, spill_bytes, stack_bytes and shared_bytes.
///
/// `log` is what nvcc --resource-usage prints, with a line "source: NAME" ahead of each file's
/// part. Throws std::invalid_argument, naming the line, for a report that is cut short or garbled.
std::vector<Row> parse_ptxas_log(std::string_view log, std::string_view architecture);

}  // namespace myelin::budget
