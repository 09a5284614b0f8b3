// Runs other programs, a few at a time. No shell is involved.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace myelin::gate {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Process {
  Words words;
  fs::path folder;
  /// Copies what it prints to standard error as it comes.
  bool loud = false;
};

struct Outcome {
  /// As a shell gives it: 127 if it could not start, and 128 + N after signal N.
  int code = 0;
  std::string out;
  std::string err;
  /// With that of its children.
  double cpu_seconds = 0;
};

struct Job {
  Process process;
  /// Returns false to end the jobs that are running, and to start no more.
  std::function<bool(const Outcome&)> finished;
};

/// A program that is still running after an hour is killed.
void run_jobs(const std::vector<Job>& jobs, std::size_t at_once);
Outcome run(const Process& process);

/// The cores that this process may use.
std::size_t core_count();

}  // namespace myelin::gate
