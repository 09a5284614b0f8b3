// The wording that all checks share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include <myelin/spec/violation.hpp>

namespace myelin::spec {

inline std::string hex(std::uint32_t word) {
  std::array<char, 11> text{};
  std::snprintf(text.data(), text.size(), "0x%08X", word);
  return text.data();
}

/// "NAME[INDEX] is CLAIMED, but must be DUE".
inline Violation violation(const std::string& name, std::size_t index, const std::string& claimed,
                           const std::string& due) {
  return {index, name + "[" + std::to_string(index) + "] is " + claimed + ", but must be " + due};
}

}  // namespace myelin::spec
