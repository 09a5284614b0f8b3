#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <myelin/spec/violation.hpp>

namespace myelin::test {

using Floats = std::vector<float>;
using Int8s = std::vector<std::int8_t>;

inline constexpr const char* kAllowed = "allowed";

/// As text, so that a failed check shows the spec's reason.
inline std::string verdict(const std::optional<spec::Violation>& violation) {
  return violation ? violation->message : kAllowed;
}

}  // namespace myelin::test
