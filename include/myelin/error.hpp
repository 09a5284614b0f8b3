#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace myelin {

/// Why a GPU is not in use, or why a call was refused. The codes are stable.
enum class Reason {
  CudaFeatureNotBuilt,
  DriverRuntimeFailure,
  DeviceUnavailable,
  UnsupportedHardware,
  KernelSpecializationUnavailable,
  InvalidInput,
  WebGpuNotBuilt,
  DeviceLost,
  PastAdapterLimit,
};

/// The reason's code, such as "device_unavailable".
std::string_view to_string(Reason reason);

/// Replaces absolute paths by <path> and secrets by <redacted>, so that a text is safe to log.
std::string sanitize_diagnostic(std::string_view text);

/// What the library throws. Its text has been through sanitize_diagnostic.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    /// The arguments were refused before any work began.
    InvalidInput,
    /// The backend, or this op on it, cannot be had.
    Unavailable,
    /// An allocation failed. The context still works.
    OutOfMemory,
    /// A kernel failed to launch or to run.
    Launch,
    /// Any other failure of the driver.
    Driver,
  };

  Error(Kind kind, std::optional<Reason> reason, std::string_view text);

  Kind kind() const { return kind_; }
  /// Launch errors have no reason code, nor has a lack of memory.
  std::optional<Reason> reason() const { return reason_; }

 private:
  Kind kind_;
  std::optional<Reason> reason_;
};

}  // namespace myelin
