// Two builds timed in turn, each by a worker process. docs/budgets.md states their protocol.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <myelin/verify/op_list.hpp>

#include "budget/verdict.hpp"
#include "cli/command.hpp"

namespace myelin::cli {

/// A base is an older release, so a new version of the protocol must keep serving this one.
inline constexpr std::string_view kWorkerProtocol = "1";

/// Answers requests on standard input until it ends.
int serve_as_worker(const Common& common, const verify::OpList& ops, const std::string& protocol);

/// Judges this program against `base_program`, on these ops or, for none, on all of either.
std::vector<budget::Judgement> compare_paired(const Common& common, const std::string& base_program,
                                              const std::vector<std::string>& ops,
                                              double budget_percent);

}  // namespace myelin::cli
