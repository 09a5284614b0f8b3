// The simulator's speed on one core, with no checks and with every check and counter on.
#include "bench/rows.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <vector>

#include "sim/checks/counters.hpp"
#include "sim/checks/coverage.hpp"
#include "sim/checks/races.hpp"
#include "sim/machine/machine.hpp"

namespace myelin::bench {
namespace {

constexpr unsigned kSide = 256;
constexpr std::size_t kBytes = sizeof(float) * kSide * kSide;
constexpr float kInput = 3;

struct Workload {
  const char* kernel;
  /// Every element of the output, when every one of the input is kInput.
  float answer;
};

class Device {
 public:
  Device(const Workload& workload, bool checks)
      : workload_(workload), machine_(config(checks), reports_) {
    if (checks) {
      machine_.add_observer(*races_);
      machine_.add_observer(counters_);
      machine_.add_observer(coverage_);
    }
    std::ostringstream ptx;
    ptx << std::ifstream(MYELIN_WORKLOADS_PTX).rdbuf();
    kernel_ = machine_.find_kernel(machine_.load(ptx.str()), workload.kernel);
    buffers_ = {machine_.allocate(kBytes), machine_.allocate(kBytes)};
    const std::vector<float> input(kSide * kSide, kInput);
    machine_.copy(next_work(), buffers_[0], input.data(), kBytes);
  }

  void launch() {
    machine_.launch(*kernel_, {{kSide}, {kSide}}, std::as_bytes(std::span(buffers_)), next_work());
  }

  void require_answer() {
    std::vector<float> output(kSide * kSide);
    machine_.copy(next_work(), output.data(), buffers_[1], kBytes);
    if (!reports_.empty()) throw std::runtime_error(to_string(reports_.take().front()));
    if (std::ranges::count(output, workload_.answer) != std::ssize(output))
      throw std::runtime_error("wrong answer");
  }

  std::size_t lane_instructions() const {
    return counters_.by_kernel().begin()->second.lane_instructions;
  }

 private:
  static sim::Config config(bool checks) {
    sim::Config config = sim::Config::from_seed(1);
    config.checks = checks;
    return config;
  }

  sim::Work next_work() { return {workload_.kernel, 0, {++works_}}; }

  Workload workload_;
  sim::Reports reports_;
  std::unique_ptr<sim::Observer> races_ = sim::make_race_detector(reports_);
  sim::Counters counters_;
  sim::Coverage coverage_;
  sim::Machine machine_;
  sim::Kernel* kernel_ = nullptr;
  std::array<void*, 2> buffers_{};
  std::uint64_t works_ = 0;
};

Timing time_workload(const Workload& workload, bool checks) {
  Device counting(workload, true);
  counting.launch();
  Device device(workload, checks);
  Timing timing = time_on_host(0, 1, [&](std::size_t) { device.launch(); });
  device.require_answer();
  timing.lane_instructions = counting.lane_instructions();
  return timing;
}

}  // namespace

void add_rows() {
  for (const Workload workload :
       {Workload{"stream", 2 * kInput + 1}, Workload{"shuffles", 64 * 32 * kInput},
        Workload{"tiled_product", kSide * kInput * kInput}}) {
    for (const bool checks : {false, true}) {
      add_row(std::string("sim/") + workload.kernel + (checks ? "/all_checks" : "/no_checks"),
              [=] { return time_workload(workload, checks); });
    }
  }
}

}  // namespace myelin::bench
