#pragma once

#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

void add_ternary_packing_cases(OpList& list);
void add_ternary_product_cases(OpList& list);
void add_similarity_cases(OpList& list);
void add_routing_cases(OpList& list);
void add_spiking_cases(OpList& list);
void add_sat_cases(OpList& list);
void add_primitives_cases(OpList& list);
void add_transformer_cases(OpList& list);

}  // namespace myelin::verify
