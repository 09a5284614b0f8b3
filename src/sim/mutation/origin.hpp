// Whose code an instruction is.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/ptx/syntax.hpp"

namespace myelin::sim::mutation {

struct Origin {
  enum class Kind {
    Project,
    /// A toolkit header whose functions are an instruction or two, which stand for their callers.
    Intrinsic,
    /// CUB, Thrust, libcu++, the standard library, and whatever else the system has installed.
    Library,
  };
  Kind kind = Kind::Project;
  /// With its links resolved, so that a file has one name.
  std::string path;
};

Origin origin_of(std::string_view file);

/// nvcc gives no line to code that it has hoisted or merged, such as most divisions of an index.
/// This follows such an instruction's result to its first use that has a line, if it finds one.
std::size_t placed_user_of(const ptx::Function& function, std::size_t index);

/// nvcc divides 64-bit numbers in 32 bits where both fit. Whether this instruction is part of that
/// test, which stands in no source.
bool chooses_a_division(const ptx::Function& function, std::size_t index);

}  // namespace myelin::sim::mutation
