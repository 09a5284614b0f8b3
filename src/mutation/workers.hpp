// A forked process for each piece of work, so that nothing of one reaches the next.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "mutation/verdict.hpp"

namespace myelin::mutation {

/// Calls `work` for each item in a process of its own, `jobs` at a time, and `done` in this one
/// with what each returned. Stops at the first that throws or crashes, for which there is no call.
void try_in_workers(const std::vector<std::size_t>& items, std::size_t jobs,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, const std::string&)>& done);

/// Calls `judge` for each item in a process of its own, `jobs` at a time, and `done` in this one as
/// each ends. A crash is a fault. Throws std::runtime_error if `judge` throws, or if a process
/// cannot start or is killed from outside.
void judge_in_workers(const std::vector<std::size_t>& items, std::size_t jobs,
                      const std::function<Verdict(std::size_t)>& judge,
                      const std::function<void(std::size_t, const Verdict&)>& done);

}  // namespace myelin::mutation
