#include "verify/cases/ternary.hpp"
#include "verify/cases/ternary_modes.hpp"

namespace myelin::verify {
namespace {

/// GEMV and GEMM have the same arguments, but for the rank of x.
class Product {
 public:
  explicit Product(const Values& arguments)
      : in_(arguments),
        x_(arguments["x"]),
        shape_{rows_of(arguments["words"]), x_.shape()[0], group_size_of(arguments)},
        is_gemm_(x_.shape().size() == 2),
        batch_(is_gemm_ ? x_.shape()[1] : 1),
        mode_(ternary_mode_named(arguments.word("mode"))) {
    require_shape(in_, "words", {shape_.rows, shape_.words_per_row()},
                  concat("K is ", shape_.columns, " in x, and a word holds 16 trits"));
    require_shape(in_, "scales", {shape_.rows, shape_.groups_per_row()},
                  concat("K is ", shape_.columns, " in x, and group_size is ", shape_.group_size));
    if (batch_ != 0 && shape_.rows > kMostResultElements / batch_) {
      reject("y would be ", shape_.rows, " x ", batch_, ", but the limit is 2^30 elements");
    }
    if (x_scales().empty()) return;
    if (is_float()) reject("x_scales go with int8 activations only");
    require_shape(in_, "x_scales", {batch_}, "one for each column of x");
  }

  Values oracle() const {
    std::vector<float> y =
        is_float()
            ? oracle::ternary_gemm(matrix(), x_.values<float>(), batch_, mode_)
            : oracle::ternary_gemm(matrix(), x_.values<std::int8_t>(), x_scales(), batch_, mode_);
    return {{{"y", {y_shape(), std::move(y)}}}};
  }

  std::optional<spec::Violation> judge(const Values& results) const {
    const std::vector<float>& y = results["y"].values<float>();
    return is_float() ? spec::check_ternary_gemm(matrix(), x_.values<float>(), batch_, mode_, y)
                      : spec::check_ternary_gemm(matrix(), x_.values<std::int8_t>(), x_scales(),
                                                 batch_, mode_, y);
  }

  void run(Harness& harness) const {
    Stream& stream = harness.stream();
    const auto words = harness.input<std::uint32_t>("words", in_["words"]);
    const auto scales = harness.input<float>("scales", in_["scales"]);
    const auto y = harness.output<float>("y", y_shape());
    // Otherwise the stream allocates just what the call needs, and a read past that shows.
    if (shape_.rows % 2 == 0) harness.workspace(ternary_workspace_bytes(shape_, batch_));
    const TernaryWeights weights(stream, shape_, words, scales);
    if (is_float()) {
      const auto x = harness.input<float>("x", x_);
      harness.call([&] {
        is_gemm_ ? ternary_gemm(stream, weights, x, batch_, y, mode_)
                 : ternary_gemv(stream, weights, x, y, mode_);
      });
    } else {
      const auto x = harness.input<std::int8_t>("x", x_);
      const auto factors = harness.input<float>("x_scales", in_["x_scales"]);
      harness.call([&] {
        is_gemm_ ? ternary_gemm(stream, weights, x, factors, batch_, y, mode_)
                 : ternary_gemv(stream, weights, x, factors, y, mode_);
      });
    }
    stream.synchronize();
  }

 private:
  bool is_float() const { return x_.dtype() == Dtype::F32; }
  const std::vector<float>& x_scales() const { return in_["x_scales"].values<float>(); }
  Shape y_shape() const { return is_gemm_ ? Shape{shape_.rows, batch_} : Shape{shape_.rows}; }
  TernaryMatrix matrix() const {
    return {shape_, in_["words"].values<std::uint32_t>(), in_["scales"].values<float>()};
  }

  const Values& in_;
  const Tensor& x_;
  TernaryShape shape_;
  bool is_gemm_;
  std::size_t batch_;
  TernaryMode mode_;
};

Op product_op(bool is_gemm) {
  Op op{is_gemm ? "ternary_gemm" : "ternary_gemv", "ternary",
        is_gemm ? "y[M, N] = W x[K, N], for ternary W" : "y[M] = W x[K], for ternary W"};
  op.parameters = {
      {"words", "[M, ceil(K / 16)] packed trits, as pack_ternary gives them", {Dtype::U32}, {2}},
      {"scales", "[M, ceil(K / group_size)]", {Dtype::F32}, {2}},
      {"x",
       is_gemm ? "[K, N] activations" : "[K] activations",
       {Dtype::F32, Dtype::I8},
       {is_gemm ? 2U : 1U}},
      {"x_scales",
       "a factor for each column of an int8 x",
       {Dtype::F32},
       {1},
       Tensor::zeros(Dtype::F32, {0})},
      group_size_parameter(),
      {.name = "mode", .help = "how the product is summed", .words = ternary_mode_names()}};
  op.draw = [is_gemm](Choices& choices) { return draw_product(choices, is_gemm); };
  op.oracle = [](const Values& in) { return Product(in).oracle(); };
  op.run = [](Harness& harness, const Values& in) { Product(in).run(harness); };
  op.spec = [](const Values& in, const Values& out) { return Product(in).judge(out); };
  op.workloads = is_gemm ? gemm_workloads() : gemv_workloads();
  return op;
}

}  // namespace

void add_ternary_product_cases(OpList& list) {
  list.add(product_op(false));
  list.add(product_op(true));
}

}  // namespace myelin::verify
