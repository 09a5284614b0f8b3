#include "runtime/errors.hpp"

namespace myelin {

std::string_view to_string(Reason reason) {
  switch (reason) {
    case Reason::CudaFeatureNotBuilt:
      return "cuda_feature_not_built";
    case Reason::DriverRuntimeFailure:
      return "driver_runtime_failure";
    case Reason::DeviceUnavailable:
      return "device_unavailable";
    case Reason::UnsupportedHardware:
      return "unsupported_hardware";
    case Reason::KernelSpecializationUnavailable:
      return "kernel_specialization_unavailable";
    case Reason::InvalidInput:
      return "invalid_input";
    case Reason::WebGpuNotBuilt:
      return "webgpu_not_built";
    case Reason::DeviceLost:
      return "device_lost";
    case Reason::PastAdapterLimit:
      return "past_adapter_limit";
  }
  return "unknown";
}

Error::Error(Kind kind, std::optional<Reason> reason, std::string_view text)
    : std::runtime_error(sanitize_diagnostic(text)), kind_(kind), reason_(reason) {}

namespace detail {
namespace {

std::optional<Reason> reason_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::InvalidInput:
      return Reason::InvalidInput;
    case Error::Kind::Unavailable:
      return Reason::KernelSpecializationUnavailable;
    case Error::Kind::Driver:
      return Reason::DriverRuntimeFailure;
    case Error::Kind::OutOfMemory:
    case Error::Kind::Launch:
      break;
  }
  return std::nullopt;
}

}  // namespace

void check(const Status& status) {
  if (!status) return;
  throw Error(status->kind, status->reason ? status->reason : reason_of(status->kind),
              status->text);
}

}  // namespace detail
}  // namespace myelin
