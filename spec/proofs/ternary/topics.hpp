#pragma once

#include "proofs/proof.hpp"

namespace myelin::proofs {

Proofs packing_proofs();
Proofs file_format_proofs();
Proofs fast_layout_proofs();
Proofs limb_proofs();
Proofs sum_proofs();

}  // namespace myelin::proofs
