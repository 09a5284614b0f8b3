// Products of any batch, for groups that are multiples of 128: the kernels' shapes, and the choice
// among them.
#include <algorithm>
#include <array>

#include "cu/ternary/launchers.hpp"
#include "cu/ternary/tiled_kernels.cuh"

namespace myelin::cu {
namespace {

/// The least that a card from compute capability 8.0 on lets a block have.
constexpr std::size_t kMostSharedBytes = std::size_t{99} << 10;

/// Microseconds on an H100 at K = 4096. Only their ratios matter.
struct Cost {
  float launch;
  /// For each block that a multiprocessor gets.
  float block;
};

template <class T>
struct Choice {
  Tiling shape;
  Cost cost;
  int shared_bytes;
  void (*kernel)(TiledProduct<T>);
};

template <Tiling Shape, class T>
constexpr Choice<T> choice(Cost cost, void (*kernel)(TiledProduct<T>)) {
  static_assert(sizeof(SliceRing<T, Shape>) <= kMostSharedBytes);
  static_assert(Shape.tiles <= bits::kTiledMostTiles && Shape.columns <= bits::kTiledMostColumns &&
                Shape.stages * Shape.slices_per_stage <= bits::kTiledMostSlicesAhead);
  return {Shape, cost, sizeof(SliceRing<T, Shape>), kernel};
}

// With few columns a warp has its scheduler to itself, and nothing hides its waits. So narrow
// shapes take several slices a stage, and most leave the copying to other warps.
struct NarrowFloat {
  static constexpr Tiling kShape{.columns = 8, .stages = 4, .slices_per_stage = 2, .copy_warps = 4};
};
struct MediumFloat {
  static constexpr Tiling kShape{.columns = 16, .stages = 4, .slices_per_stage = 2};
};
struct WideFloat {
  static constexpr Tiling kShape{.tiles = 2, .columns = 32, .stages = 3};
};
struct NarrowInt8 {
  static constexpr Tiling kShape{
      .columns = 16, .stages = 3, .slices_per_stage = 4, .copy_warps = 2};
};
struct WideEachSlice {
  static constexpr Tiling kShape{.columns = 64, .stages = 3, .blocks_per_multiprocessor = 3};
};
struct WideEachRow {
  static constexpr Tiling kShape{
      .columns = 64, .stages = 2, .slices_per_stage = 2, .blocks_per_multiprocessor = 3};
};
struct WideAnyBlocks {
  static constexpr Tiling kShape{.columns = 64, .stages = 3, .slices_per_stage = 2};
};

constexpr std::array kFloatChoices{
    choice<NarrowFloat::kShape>({5, 7}, tiled_float_kernel<NarrowFloat>),
    choice<MediumFloat::kShape>({6, 10.5}, tiled_float_kernel<MediumFloat>),
    choice<WideFloat::kShape>({13, 36}, tiled_float_kernel<WideFloat>)};

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes a substituted enumerator for a cast
template <Int8Blocks Blocks, class Wide>
constexpr std::array kInt8Choices{
    choice<NarrowInt8::kShape>({5, 5}, tiled_int8_kernel<NarrowInt8, Blocks>),
    choice<Wide::kShape>({7, 13}, tiled_int8_kernel<Wide, Blocks>)};
// NOLINTEND(modernize-avoid-c-style-cast)

constexpr const auto& kEachSliceChoices = kInt8Choices<Int8Blocks::OneEachSlice, WideEachSlice>;
constexpr const auto& kEachRowChoices = kInt8Choices<Int8Blocks::OneEachRow, WideEachRow>;
constexpr const auto& kAnyBlockChoices = kInt8Choices<Int8Blocks::Any, WideAnyBlocks>;

const auto& choices_for(const ops::TernaryProduct<float>& /*op*/) { return kFloatChoices; }

const auto& choices_for(const ops::TernaryProduct<std::int8_t>& op) {
  if (op.layout.shape.group_size == kSliceLength) return kEachSliceChoices;
  return ops::Blocks(op.layout.shape, kTernaryInt8Block).count() == 1 ? kEachRowChoices
                                                                      : kAnyBlockChoices;
}

template <class T>
std::size_t row_blocks(const ops::TernaryProduct<T>& op, const Tiling& shape) {
  return ceil_div(op.layout.tiles, shape.block_tiles());
}

/// Fewer than a grid may have: 2^31 of them would need terabytes for x or y.
template <class T>
std::size_t blocks(const ops::TernaryProduct<T>& op, const Tiling& shape) {
  return row_blocks(op, shape) * ceil_div(op.batch, shape.columns);
}

template <class T, std::size_t Count>
void list_choices(KernelList& kernels, const std::array<Choice<T>, Count>& choices,
                  const std::string& kind) {
  for (const Choice<T>& each : choices) {
    const std::string sizes = ", " + std::to_string(each.shape.block_tiles() * bits::kTileRows) +
                              " x " + std::to_string(each.shape.columns);
    kernels.push_back(kernel(kernel_name<T>("tiled", sizes + kind), each.kernel));
  }
}

}  // namespace

template <class T>
int tiled_shapes() {
  return ops::TernaryProduct<T>::kFloat ? kFloatChoices.size() : kAnyBlockChoices.size();
}

bool tiled_fits(const ops::FastLayout& layout) {
  // The workspace of a shorter row has no room for a whole slice.
  return layout.shape.columns >= kSliceLength &&
         (layout.shape.group_size % kSliceLength == 0 || layout.groups == 1);
}

template <class T>
int best_tiled_shape(const Launch& on, const ops::TernaryProduct<T>& op) {
  const auto& choices = choices_for(op);
  const auto best = std::ranges::min_element(choices, {}, [&](const Choice<T>& each) {
    const std::size_t turns = ceil_div(blocks(op, each.shape), on.multiprocessors);
    return each.cost.launch + each.cost.block * static_cast<float>(turns);
  });
  return static_cast<int>(best - choices.begin());
}

template <class T>
void launch_tiled(const Launch& on, const ops::TernaryProduct<T>& op, int shape) {
  const Choice<T>& chosen = choices_for(op)[shape];
  const TiledProduct<T> product{
      op, write_slices(on, op), static_cast<unsigned>(row_blocks(op, chosen.shape)),
      op.batch % 2 == 0 && reinterpret_cast<std::uintptr_t>(op.y) % sizeof(float2) == 0};
  cudaFuncSetAttribute(chosen.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       chosen.shared_bytes);
  chosen
      .kernel<<<blocks(op, chosen.shape), chosen.shape.threads(), chosen.shared_bytes, on.stream>>>(
          product);
}

template int tiled_shapes<float>();
template int tiled_shapes<std::int8_t>();
template int best_tiled_shape(const Launch&, const ops::TernaryProduct<float>&);
template int best_tiled_shape(const Launch&, const ops::TernaryProduct<std::int8_t>&);
template void launch_tiled(const Launch&, const ops::TernaryProduct<float>&, int);
template void launch_tiled(const Launch&, const ops::TernaryProduct<std::int8_t>&, int);

void list_tiled_kernels(KernelList& kernels) {
  list_choices(kernels, kFloatChoices, "");
  list_choices(kernels, kEachSliceChoices, ", a block a slice");
  list_choices(kernels, kEachRowChoices, ", a block a row");
  list_choices(kernels, kAnyBlockChoices, ", any blocks");
}

}  // namespace myelin::cu
