// How `myelin sim` and the runtime in the program that it runs talk to each other.
#pragma once

#include <string_view>

namespace myelin::sim::cudart {

// Environment variables. A switch is on if it is "1".
inline constexpr const char* kSeedVariable = "MYELIN_SIM_SEED";
inline constexpr const char* kNoChecksVariable = "MYELIN_SIM_NO_CHECKS";
inline constexpr const char* kCountsVariable = "MYELIN_SIM_COUNTS";
inline constexpr const char* kCoverageVariable = "MYELIN_SIM_COVERAGE";
/// A file to which every process appends records: fields that end in kFieldEnd, then kRecordEnd.
inline constexpr const char* kLogVariable = "MYELIN_SIM_LOG";
inline constexpr char kFieldEnd = '\x1F';
inline constexpr char kRecordEnd = '\0';

// The first field of a record, and what follows it.
/// Nothing.
inline constexpr std::string_view kStartRecord = "start";
/// The kind, and the whole text.
inline constexpr std::string_view kReportRecord = "report";
/// A mnemonic.
inline constexpr std::string_view kInexactRecord = "inexact";
/// A kernel, and the members of KernelCounts.
inline constexpr std::string_view kCountsRecord = "counts";
/// An lcov tracefile.
inline constexpr std::string_view kCoverageRecord = "coverage";

}  // namespace myelin::sim::cudart
