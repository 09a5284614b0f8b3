// The routing family's inputs: drawn ones, and the everyday ones that budgets are measured on.
#include <bit>
#include <limits>

#include <myelin/oracle/floats.hpp>

#include "bits/routing_tiles.hpp"
#include "verify/cases/routing.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

using detail::kRowTile;
using detail::kSumBlock;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t kNarrowTile = kRowTile / bits::kTileLaneQuads * bits::kFewestLaneQuads;

float beside(float x, int places) { return std::bit_cast<float>(std::bit_cast<int>(x) + places); }

/// Any array, stretched so that exp sees all of its range, and often with many copies of a value
/// that has a rule of its own: masks, ties between infinities, and whole rows of them.
Tensor draw_scores(Choices& choices, const Shape& shape) {
  std::vector<float> values = choices.array(Dtype::F32, shape).values<float>();
  const float stretch = choices.pick({1.0F, 1.0F, 0.1F, 3.3F, 10.0F, 47.0F, 90.0F});
  const float special =
      choices.pick({-kInfinity, -kInfinity, kInfinity, kNan, -0.0F, 0x1p-127F,
                    detail::kLeastProbability, beside(detail::kLeastProbability, 1)});
  const auto sixty_fourths = choices.pick<std::uint64_t>({0, 0, 0, 0, 1, 8, 32, 63, 64});
  const bool dense = choices.one_in(3);
  oracle::Random random(choices.below(1 << 20));
  for (float& value : values) {
    const float tame = random.uniform();
    if (dense) value = tame;
    if (stretch != 1) value = oracle::mul(value, stretch);
    if (random.below(64) < sixty_fourths) value = special;
  }
  return {shape, std::move(values)};
}

float draw_scalar(Choices& choices) {
  return choices.pick({1.0F, 0.22F, 0.22F, -0.7F, 3.0F, 1e-3F, 0.0F, -0.0F, 0x1p-127F, 1e-9F,
                       0x1p-100F, 0x1p100F, 0x1.8p126F});
}

Shape draw_matrix(Choices& choices) {
  const std::size_t small = choices.size({detail::kRowQuad, 8, 32, 128}, kNarrowTile + 1);
  const std::size_t wide = choices.size({kNarrowTile, kRowTile / 2}, kRowTile + 1);
  const std::size_t tiled = kRowTile + choices.size({detail::kRowQuad, kRowTile}, 2 * kRowTile + 1);
  const std::size_t columns = choices.pick({small, small, small, wide, wide, tiled});
  const auto rows_in = [&](std::size_t elements) { return elements / (columns + 16) + 1; };
  const std::size_t edge = choices.size({1, 4, 32}, rows_in(1200));
  const std::size_t any = 1 + choices.below(rows_in(1200));
  // Now and then there are enough rows to take a narrow grid round its loop.
  if (choices.one_in(10)) return {rows_in(9000), columns};
  return {choices.one_in(2) ? any : edge, columns};
}

void add_vectors(Values& values, Choices& choices, const VectorNames& names, std::size_t count) {
  values.tensors.emplace(names.first, draw_scores(choices, {count}));
  values.tensors.emplace(names.second, choices.array(Dtype::F32, {count}));
  values.tensors.emplace(names.scalar, float_scalar(draw_scalar(choices)));
}

void add_everyday_vectors(Values& values, const VectorNames& names, std::size_t count,
                          std::uint64_t seed) {
  values.tensors.emplace(names.first, everyday(Dtype::F32, {count}, seed + 1));
  values.tensors.emplace(names.second, everyday(Dtype::F32, {count}, seed + 2));
  values.tensors.emplace(names.scalar, float_scalar(0.22F));
}

}  // namespace

Values draw_rows(Choices& choices, const std::string& name, RowParts parts) {
  const Shape shape = draw_matrix(choices);
  Values values{{{name, draw_scores(choices, shape)}},
                {{"kind", choices.pick({"logits", "logits", "probabilities"})}}};
  if (parts.top_k) {
    const std::size_t k = choices.size({2, 8, 32}, 100 / (shape[0] + 1) + 9);
    const std::size_t all = std::min<std::size_t>(shape[1] + choices.below(2), 300);
    values.tensors.emplace("k", Tensor::scalar(choices.one_in(8) && shape[0] <= 2 ? all : k));
    values.words.emplace("probabilities", choices.pick({"yes", "yes", "no"}));
  }
  if (parts.entropy) values.words.emplace("entropies", choices.pick({"yes", "yes", "no"}));
  if (parts.argmax) add_vectors(values, choices, argmax_names(), shape[0]);
  if (parts.argmax && choices.one_in(2)) {
    values.tensors.emplace("bias", draw_scores(choices, shape));
    values.tensors.emplace("bias_scale", float_scalar(draw_scalar(choices)));
  }
  return values;
}

Values draw_vectors(Choices& choices, const VectorNames& names) {
  constexpr std::size_t kOneLaunch = std::size_t{bits::kMostBlocksAtOnce} * kSumBlock;
  const std::size_t small = choices.size({detail::kRowQuad, detail::kSumRun, kSumBlock}, 800);
  const std::size_t large = choices.size({8 * kSumBlock, kOneLaunch}, kOneLaunch + 2 * kSumBlock);
  Values values;
  add_vectors(values, choices, names, choices.one_in(6) ? large : small);
  return values;
}

std::vector<Workload> row_workloads(const std::string& name, RowParts parts) {
  const auto at = [=](Workload::Use use, std::size_t rows, std::size_t columns,
                      bool indices_only = false) {
    constexpr std::size_t kChosen = 8;
    const auto make = [=](std::uint64_t seed) {
      Values values{{{name, everyday(Dtype::F32, {rows, columns}, seed)}}};
      if (parts.top_k) values.tensors.emplace("k", Tensor::scalar(kChosen));
      if (indices_only) values.words.emplace("probabilities", "no");
      if (parts.argmax) add_everyday_vectors(values, argmax_names(), rows, seed);
      return values;
    };
    return Workload{concat(rows, 'x', columns, parts.top_k ? concat(" k", kChosen) : "",
                           indices_only ? " indices" : ""),
                    use, make};
  };
  using enum Workload::Use;
  std::vector workloads{at(Counted, 16, 1024), at(Counted, 128, 64), at(Counted, 2, 4099),
                        at(Timed, 4096, 1024), at(Timed, 65536, 64), at(Timed, 1024, 4096),
                        at(Timed, 8, 131072)};
  if (parts.top_k && !parts.entropy) {
    workloads.insert(workloads.end(), {at(Counted, 8, 256, true), at(Counted, 8, 1024, true),
                                       at(Counted, 1, 1500, true)});
  }
  return workloads;
}

std::vector<Workload> vector_workloads(const VectorNames& names) {
  const auto at = [=](Workload::Use use, std::size_t count) {
    return Workload{concat(count), use, [=](std::uint64_t seed) {
                      Values values;
                      add_everyday_vectors(values, names, count, seed);
                      return values;
                    }};
  };
  using enum Workload::Use;
  return {at(Counted, 4096), at(Counted, 16384), at(Timed, std::size_t{1} << 24)};
}

}  // namespace myelin::verify
