// Measuring an op that is not myelin's own, with planted faults.
#include "cli/bench_measure.hpp"
#include "support/catch.hpp"

namespace myelin::cli {
namespace {

using test::mentions;
using verify::Values;

/// y = x + `error`, where the oracle says x. It runs on the CPU, and has no workloads.
verify::Op copy_op(std::uint32_t error, int harness_calls = 1) {
  verify::Op op{"copy", "test", "", {{"x", "", {verify::Dtype::U32}, {1}}}};
  op.draw = [](verify::Choices& choices) {
    return Values{{{"x", choices.array(verify::Dtype::U32, {1 + choices.below(64)})}}};
  };
  op.oracle = [](const Values& in) { return Values{{{"y", in["x"]}}}; };
  op.run = [=](verify::Harness& harness, const Values& in) {
    const auto x = harness.input<std::uint32_t>("x", in["x"]);
    const auto y = harness.output<std::uint32_t>("y", in["x"].shape());
    for (int call = 0; call < harness_calls; ++call) {
      harness.call([&] {
        for (std::size_t i = 0; i < x.size(); ++i) y.data()[i] = x.data()[i] + error;
      });
    }
  };
  return op;
}

budget::Row first_row(const verify::Op& op) {
  return LoadedJob(Context(Backend::Cpu), bench_jobs({&op}, Backend::Cpu).at(0)).time(8);
}

TEST_CASE("an op without workloads is measured on the same draws every time") {
  const budget::Row row = first_row(copy_op(0));
  CHECK(row.name == "copy draw 0");
  CHECK(row.samples_us.size() == 8);
  CHECK(!row.wrong);
  CHECK(row.input_dimensions.at("x.0") == first_row(copy_op(0)).input_dimensions.at("x.0"));
}

TEST_CASE("a row with a wrong output has no time") {
  const budget::Row row = first_row(copy_op(1));
  CHECK_THAT(row.wrong.value_or(""), mentions("y: "));
  CHECK(row.samples_us.empty());
}

TEST_CASE("an op that would be measured only in part is not measured") {
  for (const int calls : {0, 2})
    CHECK_THAT(first_row(copy_op(0, calls)).wrong.value_or(""), mentions("Harness::call"));
}

TEST_CASE("a GPU gets the Timed workloads, and the others the Counted ones") {
  verify::Op op = copy_op(0);
  op.workloads = {{"small", verify::Workload::Use::Counted, {}},
                  {"large", verify::Workload::Use::Timed, {}}};
  CHECK(bench_jobs({&op}, Backend::Cuda).at(0).name() == "copy large");
  CHECK(bench_jobs({&op}, Backend::Sim).at(0).name() == "copy small");
  CHECK(bench_jobs({&op}, Backend::Cpu).size() == 1);
}

}  // namespace
}  // namespace myelin::cli
