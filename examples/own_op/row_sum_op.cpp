// All that myelin needs to know of the op: its arguments, its oracle, and how to draw and run one.
#include "row_sum_op.hpp"

#include <array>
#include <limits>

#include <myelin/oracle/floats.hpp>
#include <myelin/verify/launch.hpp>

#include "row_sum.hpp"

namespace example {
namespace {

using namespace myelin::verify;
using myelin::oracle::add;

Values oracle(const Values& in) {
  const std::vector<float>& x = in["x"].values<float>();
  const std::size_t rows = in["x"].shape()[0];
  const std::size_t columns = in["x"].shape()[1];
  std::vector<float> y(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    std::array<float, kLanes> sums{};
    for (std::size_t column = 0; column < columns; ++column)
      sums[column % kLanes] = add(sums[column % kLanes], x[row * columns + column]);
    for (std::size_t half = kLanes / 2; half != 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) sums[i] = add(sums[i], sums[i + half]);
    }
    y[row] = sums[0];
  }
  return {{{"y", Tensor({rows}, y)}}};
}

Values draw(Choices& choices) {
  const std::size_t rows = choices.size({2}, 5);
  const std::size_t columns = choices.size({kLanes / 2, kLanes}, 300);
  Tensor x = choices.array(Dtype::F32, {rows, columns});
  // Flushing changes a sum only near the smallest normal float. `ops mutate` shows that this is
  // needed.
  if (choices.one_in(8)) {
    std::vector<float> tiny = everyday(Dtype::F32, x.shape(), choices.below(1000)).values<float>();
    for (float& value : tiny) value *= 4 * std::numeric_limits<float>::min();
    x = Tensor(x.shape(), tiny);
  }
  return {{{"x", x}}};
}

void run(Harness& harness, const Values& in) {
  const Shape& shape = in["x"].shape();
  const auto x = harness.input<float>("x", in["x"]);
  const auto y = harness.output<float>("y", {shape[0]});
  launch(harness,
         [&](cudaStream_t stream) { row_sum(x.data(), shape[0], shape[1], y.data(), stream); });
}

Workload workload(Workload::Use use, const Shape& shape) {
  return {std::to_string(shape[0]) + "x" + std::to_string(shape[1]), use,
          [=](std::uint64_t seed) { return Values{{{"x", everyday(Dtype::F32, shape, seed)}}}; }};
}

}  // namespace

Op row_sum_op() {
  return {.name = "row_sum",
          .family = "example",
          .summary = "y[M] = the sum of each row of x[M, N]",
          .parameters = {{"x", "[M, N]", {Dtype::F32}, {2}}},
          .draw = draw,
          .oracle = oracle,
          .run = run,
          .workloads = {workload(Workload::Use::Counted, {8, 1000}),
                        workload(Workload::Use::Timed, {4096, 1024})}};
}

}  // namespace example
