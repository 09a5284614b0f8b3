#pragma once

#include "proofs/proof.hpp"

namespace myelin::proofs {

Proofs key_order_proofs();

}  // namespace myelin::proofs
