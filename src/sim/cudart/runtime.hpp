// The state behind the CUDA runtime's entry points, and the frame that each of them runs in.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sim/cudart/errors.hpp"
#include "sim/cudart/handles.hpp"
#include "sim/cudart/registry.hpp"
#include "sim/cudart/streams.hpp"
#include "sim/machine/machine.hpp"

namespace myelin::sim::cudart {

// The limits of compute capability 8.0.
inline constexpr Dim3 kLargestGrid{0x7FFFFFFF, 65535, 65535};
inline constexpr Dim3 kLargestBlock{1024, 1024, 64};
inline constexpr std::size_t kMostBlockThreads = 1024;
inline constexpr std::size_t kSharedBytesWithoutOptIn = std::size_t{48} << 10;

/// A kernel that is ready to run.
struct Loaded {
  Function& function;
  Kernel& kernel;
  const KernelFacts& facts;
};

class Runtime {
 public:
  /// Memory outlives a change of seed, so a machine that is to allow one is as large as any device.
  enum class Stands { ForOneSeed, ForEverySeed };

  /// The seed and the choice of checks come from the environment.
  explicit Runtime(Stands stands);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  /// `stream` is that of the call which caused it, or null if that call has none. The null
  /// stream comes as cudaStreamLegacy.
  virtual void on_report(const Report& report, cudaStream_t stream) = 0;
  virtual void on_first_launch(const Loaded& /*loaded*/) {}

  Module& module_of(Binary& binary);
  Loaded load(const void* host_function);
  Allocation variable(const void* symbol);

  /// Reports it, and ends the call with `code`.
  [[noreturn]] void refuse(Report report, cudaError_t code);

  Reports reports;
  /// What queries and launch limits go by. The machine is at least as large.
  Config device;
  Machine machine;
  Streams streams;
  Handles<cudaEvent_t, Event> events;
  Handles<cudaGraph_t, Graph> graphs;
  Handles<cudaGraphExec_t, Graph> executable_graphs;

 private:
  std::unique_ptr<Observer> race_detector_;
};

/// An environment variable, or "".
std::string setting(const char* name);

/// The one runtime, never destroyed. The sim backend and `myelin sim` each define their own. Call
/// it with the lock held.
Runtime& runtime();

/// Runs an entry point's body under the lock, passes on its reports and returns its error.
cudaError_t call(const char* name, cudaStream_t stream, const std::function<void(Runtime&)>& body);
cudaError_t call(const char* name, const std::function<void(Runtime&)>& body);

/// Reports that `what` is not modelled, and ends the call with cudaErrorNotSupported.
[[noreturn]] void unsupported(const std::string& what);

}  // namespace myelin::sim::cudart
