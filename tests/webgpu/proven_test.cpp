#include <myelin/proven.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::webgpu {
namespace {

using test::context;
using test::error_of;
using test::mentions;
using Words = std::vector<std::uint32_t>;

static_assert(!std::is_constructible_v<Proven<Launch>, Launch> &&
              !std::is_default_constructible_v<Proven<Launch>>);

/// It has no guard, and reads two words for each that it writes.
Launch pair_sums() {
  static const Kernel kernel(context(), R"(
    @group(0) @binding(0) var<storage> x: array<u32>;
    @group(0) @binding(1) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] = x[2 * id.x] + x[2 * id.x + 1]; })");
  return {.kernel = kernel,
          .most_items = 1 << 20,
          .multiple_of = 64,
          .workgroups = Term::items() / 64,
          .arrays = {{"x", {2 * Term::items(), 2 * Term::invocation(), 2 * Term::invocation() + 1}},
                     {"y", {.start_byte = 4 * Term::items()}}}};
}

Obligation refuted(const std::string& name, const std::function<void(Launch&)>& spoil) {
  Launch launch = pair_sums();
  spoil(launch);
  const Proof proof = prove(launch);
  CHECK(!proof.proven);
  CHECK_THAT(proof.report(), mentions("refuted    " + name + ": with "));
  return *std::ranges::find(proof.obligations, name, &Obligation::name);
}

TEST_CASE("each obligation is refuted by a launch that breaks it, with numbers that do") {
  const Obligation tail =
      refuted("the grid covers the items", [](Launch& it) { it.multiple_of = 1; });
  CHECK((tail.invocation < tail.items && tail.invocation >= tail.items / 64 * 64));
  const Obligation surplus = refuted("no invocation works past the items", [](Launch& it) {
    it.multiple_of = 1;
    it.workgroups = ceil_div(Term::items(), 64);
  });
  CHECK(surplus.invocation >= surplus.items);
  CHECK(refuted("the grid is within the limit", [](Launch& it) {
          it.most_items = 1 << 22;
        }).items == 1 << 22);
  const Obligation last = refuted(
      "x is large enough", [](Launch& it) { it.arrays["x"].length = 2 * Term::items() - 1; });
  CHECK(last.invocation + 1 == last.items);
  CHECK(refuted("x is large enough", [](Launch& it) {
          it.arrays["x"].lowest = Term::invocation() - 1;
        }).invocation == 0);
  CHECK(refuted("y is aligned", [](Launch& it) { it.arrays["y"].start_byte = 2 * Term::items(); })
                .items %
            128 ==
        64);
  CHECK_THAT(last.smtlib, mentions("(check-sat)") && mentions("(- (* 2 items) 1)"));
}

TEST_CASE("a fixed length is read from the shader, as is the least that a struct takes") {
  const Kernel kernel(context(), R"(
    struct Rows { head: vec4f, rest: array<f32> }
    @group(0) @binding(0) var<storage> x: Rows;
    @group(0) @binding(1) var<storage, read_write> y: array<f32, 64>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] = x.rest[id.x]; })");
  const auto report = [&](std::uint32_t fewest, std::uint32_t most) {
    return prove({kernel, fewest, most, 1, Term::items(), false, {{"x", {}}, {"y", {}}}}).report();
  };
  CHECK_THAT(report(4, 64), !mentions("refuted") && !mentions("undecided"));
  CHECK_THAT(report(4, 65), mentions("y is large enough: with 65 items, at invocation 64"));
  CHECK_THAT(report(3, 64), mentions("x is large enough: with 3 items"));
}

TEST_CASE("a launch that does not fit its kernel, or covers nothing, is refused") {
  const auto refusal = [](const std::function<void(Launch&)>& spoil) -> std::string {
    Launch launch = pair_sums();
    spoil(launch);
    return error_of([&] { prove(launch); }).what();
  };
  CHECK_THAT(refusal([](Launch& it) { it.most_items = 63; }), mentions("anything could be proved"));
  CHECK_THAT(refusal([](Launch& it) { it.arrays.erase("y"); }),
             mentions("nothing is declared of the array y"));
  CHECK_THAT(refusal([](Launch& it) { it.arrays["z"]; }), mentions("called z"));
  CHECK_THAT(refusal([](Launch& it) { it.workgroups = Term::invocation(); }),
             mentions("depends on the invocation"));
}

TEST_CASE("a verified dispatch binds what was proved, and takes only what the proof covers") {
  const Proof proof = prove(pair_sums());
  if (!proof.proven) throw std::logic_error(proof.report());
  const auto x = context().upload(Words(128, 3));
  auto y = context().allocate<std::uint32_t>(128);
  dispatch_verified(*proof.proven, 64, {x, y});
  Words due(64);
  due.resize(128, 6);
  CHECK(context().download(y) == due);
  const auto refusal = [&](std::uint32_t items) -> std::string {
    return error_of([&] { dispatch_verified(*proof.proven, items, {x, y}); }).what();
  };
  CHECK_THAT(refusal(63), mentions("the proof is for multiples of 64"));
  CHECK_THAT(refusal(128), mentions("x has 512 bytes, but 128 items need 1024"));
}

}  // namespace
}  // namespace myelin::webgpu
