#pragma once

#include <functional>
#include <string>
#include <vector>

#include "proofs/statement.hpp"

namespace myelin::proofs {

struct Proof {
  /// TOPIC.FACT, such as "limbs.recombine".
  std::string name;
  std::string says;
  std::function<void(Statement&)> state;
  /// The twin is the same statement about code with this fault. It must be false.
  Fault twin;
  /// Set by the registry.
  std::string family;
};

using Proofs = std::vector<Proof>;

}  // namespace myelin::proofs
