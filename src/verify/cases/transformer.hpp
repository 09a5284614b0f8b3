// What the transformer family's cases share.
#pragma once

#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {

/// An op's drawn inputs, and the everyday ones that budgets are measured on.
struct Inputs {
  std::function<Values(Choices&)> draw;
  std::vector<Workload> workloads;
};

Inputs matmul_inputs();
Inputs rms_norm_inputs();
Inputs rope_inputs();
Inputs elementwise_inputs(const std::vector<std::string>& names);
Inputs kv_cache_write_inputs();
Inputs kv_cache_read_inputs();
Inputs attention_inputs();

}  // namespace myelin::verify
