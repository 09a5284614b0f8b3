// What a backend implements. Loaded modules link nothing of the library, so all of this is inline,
// and failures cross it as values.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include <myelin/capabilities.hpp>
#include <myelin/error.hpp>

#include "runtime/simulator.hpp"

namespace myelin::detail {

struct Failure {
  Error::Kind kind;
  std::string text;
  /// Where its kind's own would say too little.
  std::optional<Reason> reason = std::nullopt;
};

/// Nothing on success.
using Status = std::optional<Failure>;

/// Allocations and workspaces start at a multiple of this.
inline constexpr std::size_t kDeviceAlignment = 256;

/// The variant that leaves the choice of kernel to the backend.
inline constexpr int kAutomaticVariant = 0;

/// Where and how one call runs.
struct Call {
  void* stream = nullptr;
  std::byte* workspace = nullptr;
  int variant = kAutomaticVariant;
};

class Device;

/// A backend's code for one op. `arguments` points to the op's struct in runtime/ops.
struct OpEntry {
  Status (*run)(Device& device, const Call& call, const void* arguments) = nullptr;
  /// Whether this call uses the op's workspace. Null means never.
  bool (*needs_workspace)(const void* arguments, int variant) = nullptr;
  /// Variants 1 to this force one kernel each, so that tests reach them all at small sizes.
  int variants = 0;
  bool is_oracle = false;
};

/// Keyed by the name in each op's struct.
using OpTable = std::unordered_map<std::string_view, OpEntry>;

/// Queues one recorded call on a stream.
using Step = std::function<Status(void* stream)>;

/// Recorded calls, in the form in which a device replays them best.
class Chain {
 public:
  Chain() = default;
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  virtual ~Chain() = default;

  virtual Status replay(void* stream) = 0;
  /// Waits for the latest replay of a timed chain, and gives each step's time.
  virtual Status read_times(std::span<double> microseconds) = 0;
};

struct DeviceInfo {
  Backend backend = Backend::Cpu;
  std::string name;
  std::size_t memory_bytes = 0;
  std::size_t processors = 0;
};

/// Every member may be called from several threads at once.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual const OpTable& ops() const = 0;
  /// Null for a real device.
  virtual Simulator* simulator() const { return nullptr; }

  virtual Status allocate(std::size_t bytes, void** memory) = 0;
  /// Waits for work that may still use the memory.
  virtual void release(void* memory) = 0;

  virtual Status create_stream(void** stream) = 0;
  virtual void destroy_stream(void* stream) = 0;
  virtual Status synchronize(void* stream) = 0;
  virtual bool is_capturing(void* stream) = 0;

  virtual Status upload(void* stream, const void* from, void* to, std::size_t bytes) = 0;
  virtual Status download(void* stream, const void* from, void* to, std::size_t bytes) = 0;

  /// A device that leaves `chain` null has its steps run in turn, and timed by the host's clock.
  virtual Status make_chain(std::span<const Step> /*steps*/, bool /*timed*/,
                            std::unique_ptr<Chain>& /*chain*/) {
    return {};
  }

  /// Captures what `queue` puts on the stream, and replays it once to warm up and then once for
  /// each element of `microseconds`, by the device's own clock. `queue` must not throw.
  virtual Status time(void* /*stream*/, const std::function<void()>& /*queue*/,
                      std::span<double> /*microseconds*/) {
    return Failure{Error::Kind::Unavailable, "this device has no clock of its own"};
  }
  /// What tells this device and its driver from others, by the names in a benchmark's manifest.
  virtual std::map<std::string, std::string> identity() const { return {}; }

  /// How often the library has asked for memory, so that tests can show when it does not.
  std::atomic<std::size_t> allocations = 0;
};

}  // namespace myelin::detail
