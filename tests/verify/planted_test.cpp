// Each check of the harness, shown failing on a fault planted in an op that copies floats.
#include <algorithm>
#include <cmath>

#include <myelin/oracle.hpp>
#include <myelin/verify.hpp>

#include "runtime/access.hpp"
#include "support/catch.hpp"

namespace myelin::verify {
namespace {

using test::mentions;
using Kernel = std::function<void(float* x, float* y, std::size_t count)>;

const Context& cpu() {
  static const Context context(Backend::Cpu);
  return context;
}

/// On the CPU a view is host memory, so `fault` can do what a faulty kernel would.
Op copy_op(const Kernel& fault, bool copies_first = true) {
  Op op{"copy", "test", "y = x", {{"x", "[n]", {Dtype::F32}, {1}}}};
  op.draw = [](Choices& choices) {
    return Values{{{"x", choices.array(Dtype::F32, {choices.size({32, 256}, 1000)})}}};
  };
  op.oracle = [](const Values& in) { return Values{{{"y", in["x"]}}}; };
  op.run = [=](Harness& harness, const Values& in) {
    const auto x = harness.input<float>("x", in["x"]);
    const auto y = harness.output<float>("y", in["x"].shape());
    if (copies_first) std::copy_n(x.data(), x.size(), y.data());
    fault(const_cast<float*>(x.data()), y.data(), x.size());
  };
  return op;
}

Failure failure_of(const Op& op) {
  Verdict verdict = verify_op(cpu(), op, 1, 300);
  if (!verdict.failure) throw std::logic_error("the planted fault was not caught");
  return *std::move(verdict.failure);
}

std::string message_of(const Kernel& fault) {
  return failure_of(copy_op(fault)).shrunken_fault.message;
}

TEST_CASE("a sound op passes") {
  const Verdict verdict = verify_op(cpu(), copy_op([](float*, float*, std::size_t) {}), 1, 300);
  CHECK_FALSE(verdict.failure);
  CHECK(verdict.cases == 300);
}

TEST_CASE("stray writes and changed inputs are caught") {
  CHECK_THAT(message_of([](float*, float* y, std::size_t n) { y[n] = 0; }),
             mentions("guard after y"));
  CHECK_THAT(message_of([](float*, float* y, std::size_t) { y[-3] = 0; }),
             mentions("guard before y"));
  CHECK_THAT(message_of([](float* x, float*, std::size_t n) { std::fill_n(x, n, 3); }),
             mentions("input x was changed at index 0"));
}

TEST_CASE("an unwritten output is caught even where NaN is the answer") {
  const Op op = copy_op([](float*, float*, std::size_t) {}, false);
  CHECK(check(cpu(), op, {{{"x", {{1}, std::vector{std::nanf("")}}}}}));
}

TEST_CASE("the generators reach signed zeros, subnormals, tile tails and misaligned buffers") {
  CHECK_THAT(
      message_of([](float*, float* y, std::size_t n) { std::replace(y, y + n, 0.0F, 0.0F); }),
      mentions("expected -0 (0x80000000), got 0 (0x00000000)"));
  CHECK_THAT(message_of([](float*, float* y, std::size_t n) {
               std::transform(y, y + n, y, oracle::flush);
             }),
             mentions("first difference"));
  CHECK_THAT(message_of([](float*, float* y, std::size_t n) {
               if (n == 257) y[256] = 9;
             }),
             mentions("index 256"));
  CHECK_THAT(message_of([](float* x, float* y, std::size_t n) {
               const auto aligned = [](const float* p) {
                 return reinterpret_cast<std::uintptr_t>(p) % 16 == 0;
               };
               if (aligned(x) && !aligned(y)) std::fill_n(y, n, 9);
             }),
             mentions("got 9"));
}

TEST_CASE("scratch is poisoned and fenced") {
  Harness harness(cpu(), {0x5A, 0});
  harness.workspace(8);
  std::byte* scratch = detail::Access::state(harness.stream()).lent.data();
  CHECK(scratch[7] == std::byte{0x5A});
  scratch[7] = {};
  CHECK_FALSE(harness.finish().damage);
  scratch[8] = {};
  CHECK_THAT(harness.finish().damage.value_or(""), mentions("guard after the workspace"));
}

TEST_CASE("every variant of a kernel is run, and a backend that is the oracle says so") {
  const detail::OpEntry entry{.variants = 3, .is_oracle = true};
  Op op = copy_op([](float*, float*, std::size_t) {});
  std::vector<int> seen;
  op.run = [&, run = op.run](Harness& harness, const Values& in) {
    detail::StreamState& stream = detail::Access::state(harness.stream());
    stream.last_entry = &entry;
    seen.push_back(stream.variant);
    run(harness, in);
  };
  CHECK(verify_op(cpu(), op, 1, 1).is_oracle);
  CHECK(seen == std::vector{0, 0, 1, 2, 3});
}

TEST_CASE("an oracle outside its spec, and a backend that throws, are faults") {
  Op op =
      copy_op([](float*, float*, std::size_t) { throw Error(Error::Kind::Launch, {}, "boom"); });
  CHECK(failure_of(op).drawn_fault.kind == Fault::Kind::Error);
  op.spec = [](const Values&, const Values&) { return spec::Violation{4, "too far"}; };
  CHECK_THAT(failure_of(op).drawn_fault.message, mentions("outside the spec at index 4: too far"));
}

TEST_CASE("a failure shrinks to the one element that matters, and its seed draws it again") {
  const Op op = copy_op([](const float* x, float* y, std::size_t n) {
    if (n > 40 && x[40] != 0) y[40] = 0;
  });
  const Failure failure = failure_of(op);
  const std::vector<float>& x = failure.shrunken["x"].values<float>();
  CHECK(x.size() <= 64);
  CHECK(std::ranges::count(x, 0.0F) + 1 == std::ssize(x));
  CHECK(check(cpu(), op, failure.shrunken));
  CHECK(verify_op(cpu(), op, failure.seed, 1).failure);
  CHECK_THAT(report(op, failure), mentions("copy failed at seed " + std::to_string(failure.seed)) &&
                                      mentions("x=f32[") && mentions("index 40"));
}

}  // namespace
}  // namespace myelin::verify
