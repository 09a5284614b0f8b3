// What the ternary family's cases share.
#pragma once

#include <limits>

#include <myelin/oracle/ternary.hpp>
#include <myelin/spec/ternary.hpp>
#include <myelin/ternary.hpp>

#include "bits/ternary_layout.hpp"
#include "bits/ternary_tiles.hpp"
#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {

inline Parameter group_size_parameter() {
  return {"group_size",
          "how many columns share a scale",
          {Dtype::U64},
          {0},
          Tensor::scalar(TernaryShape{}.group_size)};
}

/// Mostly the fast ones; else those that split words and blocks, and those longer than any row.
inline std::size_t draw_group_size(Choices& choices) {
  constexpr std::size_t kLargest = std::numeric_limits<std::size_t>::max();
  const auto fast = choices.pick<std::size_t>({128, 256, 384, kLargest});
  const auto other = choices.pick<std::size_t>(
      {1, 2, 7, 15, 16, 17, 32, 48, 64, 100, 127, 129, 192, 300, 512, 1024});
  return choices.below(5) < 3 ? fast : other;
}

inline std::size_t group_size_of(const Values& arguments) {
  if (arguments.scalar("group_size") == 0) reject("group_size must be at least 1");
  return arguments.scalar("group_size");
}

Values draw_product(Choices& choices, bool is_gemm);

std::vector<Workload> gemv_workloads();
std::vector<Workload> gemm_workloads();
/// For an op of one array. `flat` makes it a vector.
std::vector<Workload> array_workloads(const std::string& name, Dtype dtype, bool flat);
std::vector<Workload> unpacking_workloads(std::size_t per_word, bool flat);

}  // namespace myelin::verify
