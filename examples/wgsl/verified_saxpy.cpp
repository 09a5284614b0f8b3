// Z3 refutes a grid that rounds down, and proves one that rounds up. With a folder as its argument,
// it writes the obligations there as SMT-LIB.
#include <array>
#include <cstdio>
#include <fstream>

#include <myelin/proven.hpp>

#include "saxpy.hpp"

int main(int argc, char** argv) try {
  using namespace myelin::webgpu;
  const myelin::Context context(myelin::Backend::WebGpu);
  Launch launch{.kernel = Kernel(context, kSaxpy),
                .most_items = 1 << 20,
                .workgroups = Term::items() / 256,
                .guarded = true,
                .arrays = {{"x", {}}, {"y", {}}}};
  const Proof careless = prove(launch);
  launch.workgroups = ceil_div(Term::items(), 256);
  const Proof proof = prove(launch);
  std::printf("%s\n%s", careless.report().c_str(), proof.report().c_str());
  if (careless.proven || !proof.proven) return 1;
  for (const Obligation& obligation : proof.obligations) {
    if (argc > 1) std::ofstream(argv[1] + ("/" + obligation.name) + ".smt2") << obligation.smtlib;
  }

  const auto parameters = context.upload(std::array{Parameters{2, 3}});
  const auto x = context.upload(std::array{1.0F, 2.0F, 3.0F});
  auto y = context.allocate<float>(3);
  dispatch_verified(*proof.proven, 3, {parameters, x, y});
  return context.download(y) == std::vector{2.0F, 4.0F, 6.0F} ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
