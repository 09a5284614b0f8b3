// The steps of the gate, each of which adds to the session's report.
#pragma once

#include "gate/session.hpp"

namespace myelin::gate {

/// Results of CTest's tests, by name.
using TestResults = std::map<std::string, Step>;

/// Reads what `ctest --output-junit` wrote. Throws std::invalid_argument for another kind of file.
TestResults read_test_results(const fs::path& file);
/// The tests of the selection, but for those that are `known`.
void run_tests(Session& session, const TestResults& known);

/// CTest's names for the checks that these two tasks make.
std::string verify_test_name(const std::string& family, const std::string& backend);
std::string replay_test_name(const std::string& backend);
Task verify_task(const Session& session, const std::string& op, const std::string& backend);
Task replay_task(const Session& session, const std::string& backend);

/// Fills in which kernel files each op of the selected families runs.
Task reach_task(Session& session);
void note_waivers(Session& session);
void run_mutants(Session& session);
/// For a task that runs `myelin mutate`.
void read_mutate(const Outcome& outcome, Step& step);

/// Whether the change is to that backend or its kernels.
bool touches_webgpu(const Session& session);
/// Whether its tests apply. A build may lack it, unless the change touches it.
bool wants_webgpu(const Session& session);
void run_shader_mutants(Session& session);

Task count_budget_task(Session& session);
/// Commit messages accept a row that is over budget with this trailer.
inline constexpr const char* kAcceptTrailer = "Accept-Budget";

void run_sanitizers(Session& session);
void run_timed_budgets(Session& session, const std::string& backend);

}  // namespace myelin::gate
