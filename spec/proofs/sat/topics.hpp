#pragma once

#include "proofs/proof.hpp"

namespace myelin::proofs {

Proofs walker_proofs();

}  // namespace myelin::proofs
