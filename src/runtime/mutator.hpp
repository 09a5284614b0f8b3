// Planting faults in the kernels that run on the simulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace myelin::detail {

struct KernelLine {
  /// A whole path, with its links resolved.
  std::string file;
  std::uint32_t number = 0;
};

struct Mutation {
  KernelLine line;
  std::string operator_name;
};

/// Of the kernels that are registered, less what the toolkit and the system have put in them.
struct Survey {
  /// By file, line and operator.
  std::vector<Mutation> mutations;
  std::vector<KernelLine> lines;
};

struct Trace {
  std::uint64_t warp_instructions = 0;
  /// Which of the simulator's instructions ran. Their order means nothing.
  std::vector<bool> sites;
  /// For each mutation, whether it could have made a difference, and whether its kernel ran.
  std::vector<bool> reached;
  std::vector<bool> launched;
  /// For each line of the survey, whether it ran.
  std::vector<bool> lines;
};

struct PtxChange {
  std::string before;
  /// Empty if the instruction is dropped.
  std::string after;
};

/// A mutation is known by its index in the last survey.
class Mutator {
 public:
  enum class Stop { None, TimeOut, Unsupported };

  Mutator() = default;
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;
  virtual ~Mutator() = default;

  virtual Survey survey() = 0;
  virtual std::vector<PtxChange> changes(std::size_t mutation) = 0;

  virtual void start_trace() = 0;
  virtual Trace stop_trace() = 0;

  // These last for the life of the process, so they are for one that was forked.
  virtual void plant(std::size_t mutation) = 0;
  /// Stops each launch that takes more warp instructions.
  virtual void limit(std::uint64_t warp_instructions) = 0;
  /// Drops the simulator's reports. A fault that stops a launch still fails its stream.
  virtual void mute() = 0;

  /// Whether a launch has met the limit, or an instruction that is not modelled.
  virtual Stop stop() = 0;
};

}  // namespace myelin::detail
