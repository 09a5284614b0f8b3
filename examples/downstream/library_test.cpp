// Multiplies on the best backend there is, and holds the result to the oracle and the spec.
#include <cstdint>
#include <exception>
#include <iostream>

#include <myelin/myelin.hpp>
#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>
#include <myelin/verify.hpp>

namespace {

bool product_is_right(const myelin::Context& context) {
  constexpr std::uint64_t kSeed = 7;
  constexpr myelin::TernaryShape kShape{.rows = 40, .columns = 300, .group_size = 128};
  myelin::oracle::Random random(kSeed);
  const auto dense = random.uniforms(kShape.rows * kShape.columns);
  const auto x = random.uniforms(kShape.columns);

  const myelin::TernaryMatrix matrix = myelin::ternary_quantize(context, dense, kShape);
  const myelin::TernaryWeights weights(context, matrix);
  const auto y = myelin::ternary_gemv(context, weights, x);

  const auto mismatch = myelin::oracle::compare(myelin::oracle::ternary_gemv(matrix, x), y);
  if (mismatch) {
    std::cout << myelin::oracle::report(*mismatch, "ternary_gemv", "M=40 K=300", kSeed) << '\n';
  }
  const auto violation =
      myelin::spec::check_ternary_gemm(matrix, x, 1, myelin::TernaryMode::Limbs, y);
  if (violation) std::cout << violation->message << '\n';
  return !mismatch && !violation;
}

bool drawn_cases_pass(const myelin::Context& context) {
  const auto ops = myelin::verify::OpList::built_in();
  const myelin::verify::Op& op = ops.at("ternary_gemm");
  const auto verdict = myelin::verify::verify_op(context, op, /*seed=*/1, /*cases=*/20);
  if (verdict.failure) std::cout << myelin::verify::report(op, *verdict.failure) << '\n';
  return !verdict.failure;
}

}  // namespace

int main() {
  try {
    const myelin::Context context;
    return product_is_right(context) && drawn_cases_pass(context) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
