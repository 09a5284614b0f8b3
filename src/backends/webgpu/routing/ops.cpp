#include "backends/webgpu/launch.hpp"
#include "runtime/ops/routing.hpp"

namespace myelin::webgpu {
namespace {

static_assert(detail::kRowTile == detail::kRowQuad * kThreads);

void softmax(const Job& job, const ops::Softmax& op) {
  const std::size_t count = op.shape.rows * op.shape.columns;
  job.launch({.file = "routing/softmax",
              .arrays = {reads("x", op.x, count), writes("y", op.y, count)},
              .parameters = {{"columns", op.shape.columns},
                             {"is_given", op.shape.kind == ScoreKind::Probabilities},
                             {"count", static_cast<float>(op.shape.columns)}},
              .groups = op.shape.rows});
}

}  // namespace

void add_routing(detail::OpTable& table) { add_op<ops::Softmax, softmax>(table); }

}  // namespace myelin::webgpu
