#pragma once

#include "proofs/proof.hpp"

namespace myelin::proofs {

Proofs spike_proofs();

}  // namespace myelin::proofs
