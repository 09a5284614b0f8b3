// The runtime as a user's program gets it: reports go to standard error and to `myelin sim`.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <set>

#include "sim/checks/counters.hpp"
#include "sim/checks/coverage.hpp"
#include "sim/cudart/runtime.hpp"
#include "sim/cudart/settings.hpp"

namespace myelin::sim::cudart {
namespace {

/// One fault is told once, however many launches it is in.
std::string identity_of(const Report& report) {
  std::string sites;
  for (const Place& place : report.places) {
    if (place.site != nullptr) sites += ' ' + std::to_string(place.site->id);
  }
  return sites.empty() ? to_string(report) : std::string(to_string(report.kind)) + sites;
}

class ProgramRuntime final : public Runtime {
 public:
  ProgramRuntime() : Runtime(Stands::ForOneSeed) {
    if (setting(kCountsVariable) == "1") machine.add_observer(counters_);
    if (covers_) machine.add_observer(coverage_);
    log(kStartRecord, {});
  }

  void on_report(const Report& report, cudaStream_t /*stream*/) override {
    if (!told_.insert(identity_of(report)).second) return;
    std::string text = to_string(report);
    if (text.ends_with('\n')) text.pop_back();
    std::fprintf(stderr, "myelin sim: %s\n", text.c_str());
    log(kReportRecord, {std::string(to_string(report.kind)), text});
  }

  void on_first_launch(const Loaded& loaded) override {
    for (const std::string& mnemonic : loaded.facts.inexact_mnemonics)
      log(kInexactRecord, {mnemonic});
    if (!covers_) return;
    // Decoding its neighbours gives the lines of those that never run a count of 0.
    for (const auto& [address, function] : registry().functions) {
      if (function.binary == loaded.function.binary) load(address);
    }
  }

  void on_exit() {
    // A forked child has a copy of its parent's allocations and counts.
    if (getpid() != process_) return;
    if (machine.config().checks) report_leaks();
    for (const auto& [kernel, counts] : counters_.by_kernel()) {
      using std::to_string;
      log(kCountsRecord, {kernel, to_string(counts.launches), to_string(counts.warp_instructions),
                          to_string(counts.lane_instructions), to_string(counts.global_sectors),
                          to_string(counts.bank_conflicts)});
    }
    if (covers_) log(kCoverageRecord, {coverage_.lcov()});
  }

 private:
  void report_leaks() {
    const std::vector<Allocation> leaks = machine.live_allocations();
    if (leaks.empty()) return;
    std::size_t bytes = 0;
    for (const Allocation& leak : leaks) bytes += leak.bytes;
    std::string text = std::to_string(bytes) + " bytes were never freed";
    if (leaks.size() > 1) {
      text += ", in " + std::to_string(leaks.size()) + " allocations; the first has " +
              std::to_string(leaks.front().bytes) + " bytes";
    }
    on_report({Report::Kind::Leak, text}, nullptr);
  }

  /// One write a record, so that processes do not mix theirs.
  void log(std::string_view type, const std::vector<std::string>& fields) const {
    if (log_path_.empty()) return;
    std::string record = std::string(type) + kFieldEnd;
    for (const std::string& field : fields) record += field + kFieldEnd;
    record += kRecordEnd;
    const int file = open(log_path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (write(file, record.data(), record.size()) != static_cast<ssize_t>(record.size())) {
      // Going on could lose a report, and turn a failure into a pass.
      std::fprintf(stderr, "myelin sim: cannot write to %s\n", log_path_.c_str());
      std::_Exit(2);
    }
    close(file);
  }

  std::string log_path_ = setting(kLogVariable);
  bool covers_ = setting(kCoverageVariable) == "1";
  pid_t process_ = getpid();
  Counters counters_;
  Coverage coverage_;
  std::set<std::string> told_;
};

ProgramRuntime* started = nullptr;

/// The loader calls this after the program's own destructors, which may still free memory.
[[gnu::destructor]] void at_unload() {
  const auto guard = lock();
  if (started != nullptr) started->on_exit();
}

}  // namespace

Runtime& runtime() {
  if (started == nullptr) started = new ProgramRuntime;
  return *started;
}

}  // namespace myelin::sim::cudart
