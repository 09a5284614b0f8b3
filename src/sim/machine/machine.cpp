#include "sim/machine/machine.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <deque>
#include <random>

#include "sim/machine/module.hpp"
#include "sim/machine/scheduler.hpp"

namespace myelin::sim {
namespace {

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// The host program's rounding, flushing and traps have no say in a kernel, nor it in their flags.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_ = {};
};

/// One side of a copy or a fill.
struct Side {
  std::uint64_t address = 0;
  /// Null in plain host memory.
  GlobalMemory::Entry* entry = nullptr;

  Shadow* shadow() const {
    if (entry == nullptr || entry->region.shadow == nullptr) return nullptr;
    return entry->region.shadow + (address - entry->region.begin);
  }
};

}  // namespace

struct Machine::State {
  State(const Config& chosen, Reports& sink)
      : config(chosen), reports(sink), memory(chosen), random(chosen.seed) {}

  Config config;
  Reports& reports;
  GlobalMemory memory;
  std::mt19937_64 random;
  std::vector<Observer*> observers;
  std::deque<Module> modules;
  std::deque<Site> sites;

  /// Nothing, with a report, if it is in device memory but not inside one live allocation.
  std::optional<Side> side(const Work& work, const void* pointer, std::size_t bytes, bool writes) {
    const std::uint64_t address = number_of(pointer);
    if (!memory.in_range(address)) return Side{address};
    GlobalMemory::Entry* entry = memory.find(address);
    if (entry != nullptr && entry->region.holds(address, bytes)) return Side{address, entry};
    Report report = memory.explain(writes ? "a write" : "a read", address, bytes);
    report.places = {{work.name}};
    reports.add(std::move(report));
    return std::nullopt;
  }

  void tell(const Work& work, const Side& side, std::size_t bytes, bool writes) const {
    if (side.entry == nullptr) return;
    for (Observer* observer : observers) observer->on_transfer(work, side.address, bytes, writes);
  }

  /// Bytes that nobody wrote may go to the host unreported, as the unused end of a buffer does.
  void check_reaches_host(const Work& work, const Side& source, std::size_t bytes) {
    const Shadow* shadow = source.shadow();
    if (shadow == nullptr || source.entry->tainted_at.site == nullptr) return;
    const Shadow* found = std::find(shadow, shadow + bytes, Shadow::Tainted);
    if (found == shadow + bytes) return;
    const Region& region = source.entry->region;
    reports.add({Report::Kind::Uninitialised,
                 "a value that a kernel computed from uninitialised memory reaches the host, from "
                 "offset " +
                     std::to_string(found - region.shadow) + " of an allocation of " +
                     std::to_string(region.bytes) + " bytes",
                 {source.entry->tainted_at, {work.name}}});
  }
};

Machine::Machine(const Config& config, Reports& reports)
    : state_(std::make_unique<State>(config, reports)) {}

Machine::~Machine() = default;

const Config& Machine::config() const { return state_->config; }

void Machine::add_observer(Observer& observer) { state_->observers.push_back(&observer); }

void Machine::reseed(std::uint64_t seed) { state_->random.seed(seed); }

void Machine::limit_instructions(std::uint64_t limit) { state_->config.instruction_limit = limit; }

void* Machine::allocate(std::size_t bytes, Allocation::Kind kind) {
  const GlobalMemory::Entry* entry = state_->memory.allocate(bytes, kind);
  return entry != nullptr ? entry->region.data : nullptr;
}

bool Machine::free(void* address, std::string_view call) {
  const GlobalMemory::Entry* entry = state_->memory.find(number_of(address));
  if (entry == nullptr || entry->region.data != address ||
      entry->kind == Allocation::Kind::Variable) {
    const bool again = entry == nullptr && state_->memory.was_freed(number_of(address));
    state_->reports.add({Report::Kind::InvalidFree,
                         again ? "this allocation has been freed already"
                               : "no allocation starts at the address that is freed",
                         {{std::string(call)}}});
    return false;
  }
  for (Observer* observer : state_->observers) {
    observer->on_free(entry->region.begin, entry->region.bytes);
  }
  state_->memory.release(*entry);
  return true;
}

std::optional<Allocation> Machine::allocation_at(const void* address) const {
  const GlobalMemory::Entry* entry = state_->memory.find(number_of(address));
  if (entry == nullptr) return std::nullopt;
  return entry->allocation();
}

bool Machine::is_device_pointer(const void* address) const {
  return state_->memory.in_range(number_of(address));
}

std::vector<Allocation> Machine::live_allocations() const { return state_->memory.live(); }

bool Machine::copy(const Work& work, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return true;
  const std::optional<Side> source = state_->side(work, from, bytes, false);
  const std::optional<Side> target = state_->side(work, to, bytes, true);
  if (!source || !target) return false;
  state_->tell(work, *source, bytes, false);
  state_->tell(work, *target, bytes, true);
  std::memmove(to, from, bytes);
  if (target->shadow() == nullptr) {
    state_->check_reaches_host(work, *source, bytes);
  } else if (source->shadow() == nullptr) {
    std::fill_n(target->shadow(), bytes, Shadow::Defined);
  } else {
    std::memmove(target->shadow(), source->shadow(), bytes);
    const Place& tainted_at = source->entry->tainted_at;
    if (tainted_at.site != nullptr) target->entry->tainted_at = tainted_at;
  }
  return true;
}

bool Machine::fill(const Work& work, void* to, std::uint8_t value, std::size_t bytes) {
  if (bytes == 0) return true;
  const std::optional<Side> target = state_->side(work, to, bytes, true);
  if (!target) return false;
  state_->tell(work, *target, bytes, true);
  std::memset(to, value, bytes);
  if (Shadow* shadow = target->shadow()) std::fill_n(shadow, bytes, Shadow::Defined);
  return true;
}

Module& Machine::load(std::string_view ptx) {
  return state_->modules.emplace_back(ptx, state_->memory);
}

Kernel* Machine::find_kernel(Module& module, std::string_view name) { return module.kernel(name); }

std::optional<Allocation> Machine::find_variable(const Module& module,
                                                 std::string_view name) const {
  return module.variable(name);
}

const KernelFacts& Machine::facts(Kernel& kernel) {
  if (!kernel.program.ops.empty()) return kernel.facts;
  const DefaultFloatEnvironment environment;
  decode(kernel, state_->sites);
  std::vector<const Site*> sites;
  for (const Op& op : kernel.program.ops) {
    if (op.site != nullptr) sites.push_back(op.site);
  }
  for (Observer* observer : state_->observers) observer->on_decode(sites);
  return kernel.facts;
}

unsigned Machine::resident_blocks(Kernel& kernel, std::size_t threads,
                                  std::size_t dynamic_shared_bytes) {
  const std::size_t limit = state_->config.shared_bytes_per_block;
  const std::size_t shared = facts(kernel).static_shared_bytes + dynamic_shared_bytes;
  if (threads == 0 || dynamic_shared_bytes > limit || shared > limit) return 0;
  const std::size_t warps = (threads + kWarpSize - 1) / kWarpSize;
  return static_cast<unsigned>(std::min<std::size_t>(
      {kBlocksPerMultiprocessor, kThreadsPerMultiprocessor / kWarpSize / warps,
       (limit + kReservedSharedBytes) / (shared + kReservedSharedBytes)}));
}

Outcome Machine::launch(Kernel& kernel, const LaunchShape& shape,
                        std::span<const std::byte> parameters, const Work& work) {
  const unsigned resident =
      std::max(1U, resident_blocks(kernel, shape.block.count(), shape.dynamic_shared_bytes));
  State& state = *state_;
  Launch launch{{state.config, state.memory, state.reports, state.observers},
                kernel.program,
                kernel.facts,
                shape};
  launch.parameters.data.assign(parameters.begin(), parameters.end());
  launch.parameters.data.resize(kernel.facts.parameter_bytes);
  constexpr std::size_t kWorkspaceBytes = 8;
  void* workspace =
      shape.cooperative ? allocate(kWorkspaceBytes, Allocation::Kind::Managed) : nullptr;
  launch.workspace = number_of(workspace);
  for (Observer* observer : state.observers) {
    if (observer->watches_instructions()) launch.instruction_observers.push_back(observer);
    observer->on_launch_begin(work, shape);
  }
  const DefaultFloatEnvironment environment;
  const Outcome outcome = run_grid(launch, resident, state.random);
  for (Observer* observer : state.observers) observer->on_launch_end();
  if (workspace != nullptr) free(workspace, work.name);
  return outcome;
}

}  // namespace myelin::sim
