// The inputs that products are checked on.
#include "verify/cases/ternary.hpp"
#include "verify/cases/ternary_modes.hpp"

namespace myelin::verify {
namespace {

struct Sizes {
  TernaryShape shape;
  std::size_t batch;
};

/// `busy` gives several groups and columns.
Sizes any_sizes(Choices& choices, bool is_gemm, bool int8, bool busy) {
  constexpr std::size_t kMostProducts = 400000;
  constexpr std::size_t kRound = kTernaryFloatBlock * bits::kGemvMostWarps;
  std::size_t batch = is_gemm ? choices.size({2, bits::kGemvMostColumns, bits::kGemmWarpColumns},
                                             3 * bits::kGemmWarpColumns + 1)
                              : 1;
  TernaryShape shape{0, 0, draw_group_size(choices)};
  shape.columns = choices.size({kTritsPerWord, kTernaryFloatBlock, 4 * kTernaryFloatBlock, kRound},
                               busy ? 2 * kTernaryFloatBlock : 3 * kRound + 1);
  if (busy) {
    shape.group_size = std::min(shape.group_size, 3 * kTernaryFloatBlock);
    shape.columns += 2 * shape.group_size;
    if (is_gemm) batch += 2;
  }
  // Only a group longer than this has several blocks of int8.
  if (choices.one_in(16) && int8 && shape.group_size > kTernaryInt8Block)
    shape.columns += kTernaryInt8Block;

  const std::size_t most_outputs = kMostProducts / (shape.columns + 64);
  batch = std::min(batch, most_outputs / 4);
  shape.rows = choices.size({4, bits::kTileRows, bits::kTileRows * bits::kGemvMostTiles},
                            most_outputs / std::max<std::size_t>(batch, 1));
  if (busy) ++shape.rows;
  return {shape, batch};
}

/// Past a block of the tiled kernels, or round their ring. All at once would take too long.
Sizes tiled_sizes(Choices& choices) {
  constexpr std::size_t kSlice = kTernaryFloatBlock;
  constexpr std::size_t kBlockRows =
      std::size_t{bits::kTiledWarps} * bits::kTiledMostTiles * bits::kTileRows;
  enum class Reach { Deep, Wide, Tall, TallAndWide };
  using enum Reach;
  const Reach reach = choices.pick({Deep, Deep, Wide, Wide, Tall, Tall, TallAndWide});
  Sizes sizes{{}, 0};
  sizes.shape.group_size = choices.pick({kSlice, kSlice, 2 * kSlice, 3 * kSlice, 64 * kSlice});
  sizes.shape.columns =
      kSlice + choices.size({kTritsPerWord, kSlice}, reach == Deep ? 4 * kSlice : kSlice + 1);
  sizes.shape.rows = 1 + choices.size({4, bits::kTileRows}, bits::kTileRows + 1);
  sizes.batch = 1 + choices.size({2, 8}, 17);
  if (reach == Deep) sizes.shape.columns += (bits::kTiledMostSlicesAhead - 1) * kSlice;
  if (reach >= Tall) sizes.shape.rows += kBlockRows - 2;
  if (reach == Wide || reach == TallAndWide) sizes.batch += bits::kTiledMostColumns - 2;
  return sizes;
}

}  // namespace

// Random words bring the reserved code and set padding bits with them.
Values draw_product(Choices& choices, bool is_gemm) {
  // First, so that GEMV and GEMM, which run the same kernels, get unlike cases from one seed.
  const bool tiled = is_gemm && choices.one_in(5);
  const bool int8 = choices.one_in(tiled ? 2 : 3);
  const std::string& mode = ternary_mode_names()[tiled ? 0 : choices.pick({0, 0, 0, 0, 1, 2})];
  // Boundaries seldom combine into several groups whose sums are all different and all round. Only
  // that shows a block which ends in the wrong place, or takes its neighbour's scale.
  const bool busy = choices.one_in(3) != tiled;
  const auto [shape, batch] =
      tiled ? tiled_sizes(choices) : any_sizes(choices, is_gemm, int8, busy);

  Values values{{{"group_size", Tensor::scalar(shape.group_size)}}, {{"mode", mode}}};
  const auto add = [&](const char* name, Dtype dtype, const Shape& sizes, bool plain = false) {
    values.tensors.emplace(
        name, plain ? everyday(dtype, sizes, choices.below(1 << 20)) : choices.array(dtype, sizes));
  };
  add("words", Dtype::U32, {shape.rows, shape.words_per_row()}, busy);
  add("scales", Dtype::F32, {shape.rows, shape.groups_per_row()}, busy);
  add("x", int8 ? Dtype::I8 : Dtype::F32,
      is_gemm ? Shape{shape.columns, batch} : Shape{shape.columns});
  if (int8 && choices.one_in(2)) add("x_scales", Dtype::F32, {batch});
  return values;
}

}  // namespace myelin::verify
