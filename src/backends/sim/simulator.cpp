// The simulator's runtime as sim.so gets it: reports are kept for the stream's next synchronize.
#include <filesystem>
#include <utility>

#include "backends/cuda/device.hpp"
#include "backends/sim/meter.hpp"
#include "backends/sim/mutator.hpp"
#include "sim/cudart/runtime.hpp"

namespace myelin {
namespace {

using sim::cudart::lock;

/// An Error would hide a whole path, so each file keeps only its name and its folder's.
std::string with_short_paths(const sim::Report& report) {
  std::string text = to_string(report);
  for (const sim::Place& place : report.places) {
    if (place.site == nullptr) continue;
    for (const sim::SourceLine& line : place.site->lines) {
      const std::filesystem::path path = line.file;
      const std::string name = path.parent_path().filename() / path.filename();
      if (name.size() >= line.file.size()) continue;
      for (std::size_t at = 0; (at = text.find(line.file, at)) != std::string::npos;)
        text.replace(at, line.file.size(), name);
    }
  }
  return text;
}

class BackendRuntime final : public sim::cudart::Runtime, public detail::Simulator {
 public:
  BackendRuntime() : Runtime(Stands::ForEverySeed) {
    machine.add_observer(meter_);
    machine.add_observer(mutator_);
  }

  void on_report(const sim::Report& report, cudaStream_t stream) override {
    if (!mutator_.passes(report)) return;
    std::string& text = pending_[stream];
    text += (text.empty() ? "" : "\n") + with_short_paths(report);
  }

  void reseed(std::uint64_t seed) override {
    const auto guard = lock();
    device = sim::Config::from_seed(seed);
    machine.reseed(seed);
  }

  std::size_t multiprocessors() override {
    const auto guard = lock();
    return device.multiprocessors;
  }

  std::string take_reports(void* stream) override {
    const auto guard = lock();
    // What belongs to no stream, such as a bad free, goes to the first that has nothing of its own.
    auto found = pending_.extract(stream != nullptr ? stream : cudaStreamLegacy);
    if (!found) found = pending_.extract(nullptr);
    return found ? std::move(found.mapped()) : "";
  }

  std::string take_all_reports() override {
    const auto guard = lock();
    std::string text;
    for (const auto& entry : std::exchange(pending_, {}))
      text += (text.empty() ? "" : "\n") + entry.second;
    return text;
  }

  std::vector<std::string> idle_kernels() override {
    const auto guard = lock();
    std::vector<std::string> names;
    for (const auto& entry : sim::cudart::registry().functions) {
      if (!entry.second.launched) names.push_back(entry.second.name);
    }
    return names;
  }

  detail::Meter& meter() override { return meter_; }
  detail::Mutator& mutator() override { return mutator_; }

 private:
  cuda::SimMeter meter_;
  cuda::SimMutator mutator_{*this};
  std::map<void*, std::string> pending_;
};

BackendRuntime& instance() {
  static auto& runtime = *new BackendRuntime;
  return runtime;
}

}  // namespace

sim::cudart::Runtime& sim::cudart::runtime() { return instance(); }
detail::Simulator* cuda::linked_simulator() { return &instance(); }

}  // namespace myelin
