#pragma once

#include <cstddef>
#include <string>

namespace myelin::spec {

/// An output element that the spec forbids.
struct Violation {
  /// Row-major index in the output.
  std::size_t index = 0;
  /// The claimed value, the exact one, and the bound or rule that it breaks.
  std::string message;
};

}  // namespace myelin::spec
