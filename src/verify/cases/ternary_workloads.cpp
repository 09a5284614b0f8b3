// The everyday inputs that the ternary family's budgets are measured on.
#include "verify/cases/ternary.hpp"

namespace myelin::verify {
namespace {

constexpr std::size_t kTimedRows = 14336;
constexpr std::size_t kTimedColumns = 4096;

Workload product(Workload::Use use, TernaryShape shape, std::optional<std::size_t> batch,
                 Dtype dtype, const std::string& mode = "limbs") {
  Shape x_shape{shape.columns};
  if (batch) x_shape.push_back(*batch);
  const std::string name = concat(shape.rows, 'x', shape.columns, batch ? concat('x', *batch) : "",
                                  " g", shape.group_size, ' ', to_string(dtype), ' ', mode);
  return {name, use, [=](std::uint64_t seed) {
            return Values{
                {{"words", everyday(Dtype::U32, {shape.rows, shape.words_per_row()}, seed)},
                 {"scales", everyday(Dtype::F32, {shape.rows, shape.groups_per_row()}, seed + 1)},
                 {"x", everyday(dtype, x_shape, seed + 2)},
                 {"group_size", Tensor::scalar(shape.group_size)}},
                {{"mode", mode}}};
          }};
}

/// `make` gets a number of rows and of columns.
template <class Make>
std::vector<Workload> at_both_sizes(const Make& make) {
  const auto at = [make](Workload::Use use, std::size_t rows, std::size_t columns) {
    return Workload{concat(rows, 'x', columns), use,
                    [=](std::uint64_t seed) { return make(rows, columns, seed); }};
  };
  return {at(Workload::Use::Counted, 32, 1024),
          at(Workload::Use::Timed, kTimedRows, kTimedColumns)};
}

}  // namespace

std::vector<Workload> gemv_workloads() {
  using enum Workload::Use;
  return {product(Counted, {128, 1024}, {}, Dtype::F32),
          product(Counted, {128, 1024}, {}, Dtype::I8),
          product(Counted, {64, 512}, {}, Dtype::F32, "chain"),
          product(Timed, {kTimedRows, kTimedColumns}, {}, Dtype::F32),
          product(Timed, {kTimedRows, kTimedColumns}, {}, Dtype::I8)};
}

std::vector<Workload> gemm_workloads() {
  using enum Workload::Use;
  return {product(Counted, {128, 512}, 16, Dtype::F32), product(Counted, {128, 512}, 16, Dtype::I8),
          product(Counted, {128, 512, 256}, 16, Dtype::I8),
          product(Counted, {128, 512, 512}, 16, Dtype::I8),
          product(Counted, {64, 500, 100}, 16, Dtype::F32),
          product(Timed, {kTimedRows, kTimedColumns}, 16, Dtype::F32),
          product(Timed, {kTimedRows, kTimedColumns}, 16, Dtype::I8),
          // About the least work that gets the wide kernels, since the oracle must do it too.
          product(Timed, {4096, 512}, 512, Dtype::F32), product(Timed, {4096, 512}, 512, Dtype::I8),
          product(Timed, {4096, 512, 512}, 512, Dtype::I8)};
}

std::vector<Workload> array_workloads(const std::string& name, Dtype dtype, bool flat) {
  return at_both_sizes([=](std::size_t rows, std::size_t columns, std::uint64_t seed) {
    return Values{
        {{name, everyday(dtype, flat ? Shape{rows * columns} : Shape{rows, columns}, seed)}}};
  });
}

std::vector<Workload> unpacking_workloads(std::size_t per_word, bool flat) {
  return at_both_sizes([=](std::size_t rows, std::size_t columns, std::uint64_t seed) {
    const std::size_t count = flat ? rows * columns : columns;
    const Shape shape = flat ? Shape{count / per_word} : Shape{rows, count / per_word};
    return Values{{{"words", everyday(Dtype::U32, shape, seed)}, {"count", Tensor::scalar(count)}}};
  });
}

}  // namespace myelin::verify
