#pragma once

#include <span>
#include <string>

#include "proofs/proof.hpp"

namespace myelin::proofs {

/// The proofs that have one of `names` as their name, topic or family; all of them if there is
/// none. Throws std::invalid_argument for a name that picks nothing.
Proofs select_proofs(std::span<const std::string> names);

}  // namespace myelin::proofs
