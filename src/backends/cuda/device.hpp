#pragma once

#include <cuda_runtime_api.h>

#include "runtime/device.hpp"

namespace myelin::cuda {

/// Null in cuda.so. Both modules are made of the objects of this folder, and differ in this alone.
detail::Simulator* linked_simulator();

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// Makes a device current, and then the caller's again.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  /// The driver's context, or null if the thread had none.
  void* previous_ = nullptr;
  bool has_switched_ = false;
};

/// The error's name and meaning. Also clears it, so that the next call does not report it again.
std::string take_error(cudaError_t error);
/// "ACTION failed" with the error, as this kind unless the error names a better one.
detail::Status status_of(cudaError_t error, Error::Kind kind, const char* action);

std::shared_ptr<detail::Device> open_device(int ordinal, detail::DeviceInfo info);

}  // namespace myelin::cuda
