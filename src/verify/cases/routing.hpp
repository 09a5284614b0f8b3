// What the routing family's cases share.
#pragma once

#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {

/// Which arguments an op on rows of scores has beside them.
struct RowParts {
  bool top_k = false;
  bool entropy = false;
  bool argmax = false;
};

/// `name` is that of the scores.
Values draw_rows(Choices& choices, const std::string& name, RowParts parts);
std::vector<Workload> row_workloads(const std::string& name, RowParts parts);

/// The arguments of an op on two vectors and a float.
struct VectorNames {
  std::string first;
  std::string second;
  std::string scalar;
};

Values draw_vectors(Choices& choices, const VectorNames& names);
std::vector<Workload> vector_workloads(const VectorNames& names);

inline VectorNames argmax_names() { return {"state", "adaptation", "scale"}; }

}  // namespace myelin::verify
