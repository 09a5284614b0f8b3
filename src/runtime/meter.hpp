// What the simulator can say about the kernels that ran on it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace myelin::detail {

struct KernelWork {
  std::uint64_t launches = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t global_sectors = 0;
  std::uint64_t bank_conflicts = 0;
  /// The most that a launch asked for.
  std::uint64_t dynamic_shared_bytes = 0;
};

struct Reading {
  /// By demangled name, for the kernels that ran.
  std::map<std::string, KernelWork> kernels;
  /// For each source file and line of every loaded kernel, how often it ran, which may be never.
  std::map<std::string, std::map<std::uint32_t, std::uint64_t>> lines;
};

class Meter {
 public:
  Meter() = default;
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  virtual ~Meter() = default;

  /// Counts from zero, which slows kernels down until stop().
  virtual void start() = 0;
  virtual Reading stop() = 0;
  /// From now on, each instruction that runs raises one of these counters: one for a whole warp,
  /// and another for a part of one. They guide a fuzzer. An empty span ends that.
  virtual void feed(std::span<std::uint8_t> counters) = 0;
};

}  // namespace myelin::detail
