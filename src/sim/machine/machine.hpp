// A simulated device: its memory, its loaded modules, and launches that run to their end at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config.hpp"
#include "sim/observer.hpp"
#include "sim/report.hpp"

namespace myelin::sim {

inline constexpr unsigned kThreadsPerMultiprocessor = 2048;
inline constexpr unsigned kBlocksPerMultiprocessor = 32;
/// What the driver keeps of a multiprocessor's shared memory for each resident block.
inline constexpr std::size_t kReservedSharedBytes = 1024;

/// Memory that kernels may reach. Its address is a real one of the host.
struct Allocation {
  /// All but Device count as initialised, since the host writes them unseen.
  enum class Kind { Device, Pinned, Managed, Variable };

  std::byte* address = nullptr;
  std::size_t bytes = 0;
  Kind kind = Kind::Device;
};

/// Loaded PTX, and a kernel in it. Both live as long as the machine.
class Module;
struct Kernel;

struct KernelFacts {
  struct Parameter {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  /// Demangled.
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  /// From __launch_bounds__, or 0.
  std::size_t most_threads = 0;
  /// Those of the kernel and the functions it calls, sorted, once each.
  std::vector<std::string> mnemonics;
  /// Those among them whose bits PTX does not fix.
  std::vector<std::string> inexact_mnemonics;
};

/// Reports such as races and uninitialised values do not stop a launch, and leave it Ok.
enum class Outcome { Ok, Fault, Assertion, Unsupported };

/// For one thread at a time.
class Machine {
 public:
  Machine(const Config& config, Reports& reports);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const Config& config() const;
  /// It must outlive the machine's last call.
  void add_observer(Observer& observer);
  /// Starts the schedule again from this seed. The device stays as it is.
  void reseed(std::uint64_t seed);
  /// Sets Config::instruction_limit for later launches.
  void limit_instructions(std::uint64_t limit);

  /// Aligned to 256 bytes. Null for no bytes, or past Config::memory_bytes.
  void* allocate(std::size_t bytes, Allocation::Kind kind = Allocation::Kind::Device);
  /// False, with a report, unless a live allocation starts here. `call` names the runtime call.
  bool free(void* address, std::string_view call);
  /// The live allocation that holds this address.
  std::optional<Allocation> allocation_at(const void* address) const;
  /// Whether it is in the range that allocations come from, be it live, freed or past an end.
  bool is_device_pointer(const void* address) const;
  /// In the order they were made, without the modules' variables.
  std::vector<Allocation> live_allocations() const;

  /// Either side may be plain host memory. False, with a report and nothing written, if a device
  /// side is not inside one live allocation.
  bool copy(const Work& work, void* to, const void* from, std::size_t bytes);
  bool fill(const Work& work, void* to, std::uint8_t value, std::size_t bytes);

  /// Parses the text and allocates its variables. Throws ptx::Unsupported.
  Module& load(std::string_view ptx);
  /// By mangled name. Null if there is none.
  Kernel* find_kernel(Module& module, std::string_view name);
  /// A __device__, __constant__ or __managed__ variable, by mangled name.
  std::optional<Allocation> find_variable(const Module& module, std::string_view name) const;

  /// Decodes the kernel if that has not been done. An instruction that is not modelled is reported
  /// only when a launch reaches it.
  const KernelFacts& facts(Kernel& kernel);
  /// How many such blocks one multiprocessor holds: 0 if none fits.
  unsigned resident_blocks(Kernel& kernel, std::size_t threads, std::size_t dynamic_shared_bytes);
  /// The caller has checked the launch's limits. `parameters` is laid out as facts() says.
  Outcome launch(Kernel& kernel, const LaunchShape& shape, std::span<const std::byte> parameters,
                 const Work& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace myelin::sim
