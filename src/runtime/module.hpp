// The one entry point of a backend that is loaded at run time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace myelin::detail {

struct Probe {
  Facts facts;
  /// Set whenever the facts allow the device's use.
  std::shared_ptr<Device> device;
};

struct KernelName {
  std::string family;
  std::string name;
};

struct Module {
  /// A module shares C++ types with the library, so only one from the same release will do.
  const char* version;
  void (*probe)(int ordinal, Probe& result);
  std::vector<KernelName> (*kernel_names)();
};

inline constexpr const char* kModuleEntry = "myelin_backend_module";

}  // namespace myelin::detail

extern "C" const myelin::detail::Module* myelin_backend_module();
