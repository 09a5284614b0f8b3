// The inputs of the SAT family's cases.
#pragma once

#include <myelin/sat_types.hpp>
#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

/// From the arguments `clauses` and `variables`.
Cnf cnf_of(const Values& arguments);

Values draw_sat_initialize(Choices& choices);
Values draw_sat_step(Choices& choices);
Values draw_sat_scores(Choices& choices);
Values draw_sat_check(Choices& choices);
Values draw_sat_best(Choices& choices);
Values draw_sat_extract(Choices& choices);

std::vector<Workload> sat_initialize_workloads();
std::vector<Workload> sat_step_workloads();
std::vector<Workload> sat_scores_workloads();
/// For sat_check and sat_best.
std::vector<Workload> sat_score_list_workloads();
std::vector<Workload> sat_extract_workloads();

}  // namespace myelin::verify
