#include "backends/cpu/device.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "backends/cpu/table.hpp"
#include "runtime/errors.hpp"

namespace myelin::cpu {
namespace {

using detail::Status;

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::size_t memory_with_swap() {
  struct sysinfo system{};
  sysinfo(&system);
  return (system.totalram + system.totalswap) * system.mem_unit;
}

class CpuDevice final : public detail::Device {
 public:
  explicit CpuDevice(std::size_t threads)
      : info_{Backend::Cpu, processor_name(), memory_with_swap(), threads}, pool_(threads) {
    add_ternary_packing(ops_);
    add_ternary_products(ops_);
    add_similarity(ops_);
    add_routing(ops_);
    add_spiking(ops_);
    add_sat(ops_);
    add_primitives(ops_);
    add_transformer(ops_);
  }

  ThreadPool& pool() { return pool_; }
  const detail::DeviceInfo& info() const override { return info_; }
  const detail::OpTable& ops() const override { return ops_; }

  Status allocate(std::size_t bytes, void** memory) override {
    // Linux may promise more than it has, and kill the process when it is used.
    if (bytes <= info_.memory_bytes &&
        posix_memalign(memory, detail::kDeviceAlignment, bytes) == 0) {
      return {};
    }
    return detail::Failure{Error::Kind::OutOfMemory,
                           detail::concat("out of host memory: cannot allocate ", bytes, " bytes")};
  }
  void release(void* memory) override { std::free(memory); }

  // Work is done before a call returns, so a stream has no state.
  Status create_stream(void** stream) override {
    *stream = nullptr;
    return {};
  }
  void destroy_stream(void* /*stream*/) override {}
  Status synchronize(void* /*stream*/) override { return {}; }
  bool is_capturing(void* /*stream*/) override { return false; }

  Status upload(void* /*stream*/, const void* from, void* to, std::size_t bytes) override {
    std::memmove(to, from, bytes);
    return {};
  }
  Status download(void* stream, const void* from, void* to, std::size_t bytes) override {
    return upload(stream, from, to, bytes);
  }

 private:
  detail::DeviceInfo info_;
  detail::OpTable ops_;
  ThreadPool pool_;
};

}  // namespace

ThreadPool& pool_of(detail::Device& device) { return static_cast<CpuDevice&>(device).pool(); }

std::shared_ptr<detail::Device> open_device(std::size_t threads) {
  return std::make_shared<CpuDevice>(threads == 0 ? usable_cores() : threads);
}

}  // namespace myelin::cpu
