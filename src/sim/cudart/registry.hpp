// What nvcc's host code registers before main. No PTX is parsed until it is needed.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/machine/machine.hpp"

namespace myelin::sim::cudart {

struct Binary {
  struct ManagedVariable {
    std::string name;
    void** host_pointer;
  };

  /// Null once its library is unloaded.
  const void* wrapper = nullptr;
  Module* module = nullptr;
  std::vector<ManagedVariable> managed = {};
};

/// A kernel or a variable.
struct Symbol {
  Binary* binary;
  /// Mangled.
  std::string name;
};

struct Function : Symbol {
  /// What cudaFuncSetAttribute has allowed.
  std::optional<std::size_t> most_dynamic_shared_bytes = std::nullopt;
  bool launched = false;
};

/// Functions and variables are keyed by their addresses on the host.
struct Registry {
  std::list<Binary> binaries;
  std::map<const void*, Function> functions;
  std::map<const void*, Symbol> variables;
};

/// The one lock of the runtime. It guards the registry too.
std::unique_lock<std::mutex> lock();
Registry& registry();

}  // namespace myelin::sim::cudart
