#include "backends/webgpu/launch.hpp"
#include "runtime/ops/ternary.hpp"

namespace myelin::webgpu {
namespace {

/// What every kernel knows of the weights.
std::vector<Value> sizes_of(const ops::FastLayout& layout, std::initializer_list<Value> more) {
  std::vector<Value> sizes{{"rows", layout.shape.rows},
                           {"columns", layout.shape.columns},
                           {"group_size", layout.shape.group_size},
                           {"row_words", layout.row_words},
                           {"row_scales", layout.groups}};
  sizes.insert(sizes.end(), more);
  return sizes;
}

void prepare(const Job& job, const ops::TernaryPrepare& op) {
  const ops::FastLayout& layout = op.layout;
  job.launch({.file = "ternary/prepare",
              .arrays = {reads("words", op.words, layout.shape.rows * layout.shape.words_per_row()),
                         reads("scales", op.scales, layout.shape.rows * layout.groups),
                         writes("fast_words", op.fast_words, layout.word_count()),
                         writes("fast_scales", op.fast_scales, layout.scale_count())},
              .parameters = sizes_of(layout, {{"word_count", layout.word_count()},
                                              {"scale_count", layout.scale_count()}}),
              .groups = ceil_div(std::max(layout.word_count(), layout.scale_count()), kThreads)});
}

template <class T>
void product(const Job& job, const ops::TernaryProduct<T>& op) {
  const TernaryShape& shape = op.layout.shape;
  const Array x = reads("x", op.x, shape.columns * op.batch);
  const auto with_weights = [&](const Array& activations) {
    const bool quads = activations.quads;
    return std::vector{reads("words", op.words, op.layout.word_count()).in_quads(quads),
                       reads("scales", op.scales, op.layout.scale_count()).in_quads(quads),
                       activations, reads("x_scales", op.x_scales, op.batch),
                       writes("y", op.y, shape.rows * op.batch)};
  };
  const Value limb_count{"kLimbs", op.kLimbs};
  if (op.mode != TernaryMode::Limbs) {
    const Value skips_zeros{"skips_zeros", op.mode == TernaryMode::ChainSkipZeros};
    return job.launch({.file = "ternary/chain",
                       .arrays = with_weights(x),
                       .parameters = sizes_of(op.layout, {{"batch", op.batch}, skips_zeros}),
                       .constants = {limb_count},
                       .groups = ceil_div(shape.rows * op.batch, kThreads)});
  }

  const auto room = ops::ProductWorkspace::of<T>(shape);
  auto* const limbs = reinterpret_cast<std::uint32_t*>(job.workspace);
  const std::size_t limb_words = room.bytes_per_column() * op.batch / kWordBytes;
  const std::size_t words = shape.words_per_row();
  const std::vector<Value> sizes =
      sizes_of(op.layout, {{"batch", op.batch},
                           {"words", words},
                           {"blocks", ops::Blocks(shape, kTernaryFloatBlock).count()},
                           {"first_factor", room.limb_bytes_per_column * op.batch / kWordBytes}});
  job.launch({.file = op.kFloat ? "ternary/limbs" : "ternary/gather",
              .arrays = {x, writes("limbs", limbs, limb_words)},
              .parameters = sizes,
              .groups = op.kFloat ? ceil_div(shape.columns, kThreads) * op.batch
                                  : ceil_div(4 * words * op.batch, kThreads)});
  const bool is_ragged = shape.group_size % kTernaryFloatBlock != 0 && op.layout.groups > 1;
  job.launch({.file = "ternary/product",
              .arrays = with_weights(reads("limbs", limbs, limb_words).in_quads()),
              .parameters = sizes,
              .constants = {limb_count, {"kIsRagged", is_ragged}},
              .groups = op.layout.tiles * op.batch});
}

template <class T>
void add_product(detail::OpTable& table) {
  add_op<ops::TernaryProduct<T>, product>(table).needs_workspace = [](const void* op, int) {
    return static_cast<const ops::TernaryProduct<T>*>(op)->mode == TernaryMode::Limbs;
  };
}

}  // namespace

void add_ternary(detail::OpTable& table) {
  add_op<ops::TernaryPrepare, prepare>(table);
  add_product<float>(table);
  add_product<std::int8_t>(table);
}

}  // namespace myelin::webgpu
