// The docs' C++ snippets that need Z3.
#include <array>

#include <myelin/proven.hpp>

#include "bits/packing.hpp"
#include "proofs/prover.hpp"
#include "proofs/words.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "wgsl/saxpy.hpp"

namespace myelin::proofs {
namespace {

#include "proofs_1.inc"

TEST_CASE("proofs") { CHECK(prove(example_proofs().front()).passed()); }

}  // namespace
}  // namespace myelin::proofs

TEST_CASE("wgsl: verified dispatch") {
  const myelin::Context& context = myelin::test::context();
  myelin::Stream stream = context.create_stream();
  const myelin::webgpu::Kernel saxpy(context, kSaxpy);
  const std::uint32_t count = 2;
  const auto parameters = context.upload(std::array{Parameters{2, count}});
  const auto x = context.upload(std::array{1.0F, 2.0F});
  auto y = context.allocate<float>(count);
#include "wgsl_2.inc"
  stream.synchronize();
  CHECK(context.download(y) == std::vector{2.0F, 4.0F});
}
