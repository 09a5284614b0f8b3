#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <myelin/ternary_types.hpp>

namespace myelin::verify {

/// In the order of TernaryMode.
inline const std::vector<std::string>& ternary_mode_names() {
  static const std::vector<std::string> names{"limbs", "chain", "chain_skip_zeros"};
  return names;
}

/// `name` is one of those.
inline TernaryMode ternary_mode_named(const std::string& name) {
  const auto& names = ternary_mode_names();
  return static_cast<TernaryMode>(std::ranges::find(names, name) - names.begin());
}

}  // namespace myelin::verify
