#pragma once

#include <cstdlib>
#include <optional>

#include <myelin/context.hpp>

#include "support/environment.hpp"

namespace myelin::test {

/// A new context on the backend that MYELIN_TEST_BACKEND names, or the CPU. Skips without it.
inline Context open_backend() {
  const char* name = std::getenv("MYELIN_TEST_BACKEND");
  const std::optional<Backend> backend = backend_named(name != nullptr ? name : "cpu");
  if (!backend) throw std::invalid_argument("MYELIN_TEST_BACKEND names no backend");
  try {
    return Context(*backend);
  } catch (const Error& error) {
    // Kernels that do not load on a card that is there are a failure, not a missing card.
    if (error.reason() == Reason::KernelSpecializationUnavailable) throw;
    skip(error.what());
  }
}

/// One such context for the whole program.
inline const Context& context() {
  static const Context shared = open_backend();
  return shared;
}

/// The Error that `call` throws.
template <class Call>
Error error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the call threw no Error");
}

}  // namespace myelin::test
