#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "proofs/prover.hpp"

namespace myelin::proofs {

std::string as_table(std::span<const Outcome> outcomes);
std::string as_json(std::span<const Outcome> outcomes);

/// Writes NAME.smt2 and NAME.twin.smt2 into `folder`, each whole or not at all.
void emit(const Outcome& outcome, const std::filesystem::path& folder);

}  // namespace myelin::proofs
