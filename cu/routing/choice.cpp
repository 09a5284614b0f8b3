// Chooses the kernels for rows of scores.
#include "bits/routing_tiles.hpp"
#include "cu/routing/launchers.hpp"

namespace myelin::cu {
namespace {

bool is_short(const ScoreShape& shape) { return shape.columns <= detail::kRowTile; }

}  // namespace

bool needs_workspace(const ops::Softmax& op, int variant) {
  if (op.shape.kind != ScoreKind::Logits || is_short(op.shape)) return false;
  return variant == kSplitVariant ||
         ceil_div(op.shape.columns, detail::kRowTile) > bits::kMostResidentTiles;
}

void launch(const Launch& on, const ops::Softmax& op) {
  if (op.shape.kind != ScoreKind::Logits) {
    launch_cleaning(on, op);
  } else if (is_short(op.shape)) {
    launch_short_rows(on, op);
  } else if (needs_workspace(op, on.variant)) {
    launch_long_rows(on, op);
  } else {
    launch_resident_rows(on, op);
  }
}

bool needs_workspace(const ops::RouteRows& op, int variant) {
  if (!is_short(op.shape)) return true;
  return op.totals.sum != nullptr &&
         (op.entropies == nullptr || needs_workspace(op.totals, variant));
}

void launch(const Launch& on, const ops::RouteRows& op) {
  const ops::RouteRows whole = ops::with_entropies(op, on.workspace);
  is_short(op.shape) ? launch_short_rows(on, whole) : launch_long_rows(on, whole);
  if (op.totals.sum != nullptr) launch(on, whole.totals);
}

KernelList routing_kernels() {
  KernelList kernels;
  list_short_row_kernels(kernels);
  list_long_row_kernels(kernels);
  list_elementwise_kernels(kernels);
  list_reduction_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
