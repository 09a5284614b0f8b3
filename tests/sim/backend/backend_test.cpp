#include <myelin/ternary.hpp>
#include <myelin/verify.hpp>

#include "runtime/access.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "verify/runs.hpp"

namespace myelin {
namespace {

using test::mentions;

detail::Simulator& simulator_of(const Context& context) {
  return *detail::Access::device(context).simulator();
}

TEST_CASE("verify's cases launch every kernel in the binary", "[kernels]") {
  const Context context(Backend::Sim);
  REQUIRE_FALSE(simulator_of(context).idle_kernels().empty());
  const auto list = verify::OpList::built_in();
  // No more than the gate gives compute-sanitizer, so that it too sees every kernel.
  constexpr std::uint64_t kCases = 40;
  for (std::uint64_t i = 0; i < kCases && !simulator_of(context).idle_kernels().empty(); ++i) {
    for (const verify::Op& op : list.ops()) {
      const verify::Verdict verdict =
          verify::verify_op(context, op, 1 + i * verify::kSeedStride, 1);
      if (verdict.failure) FAIL(verify::report(op, *verdict.failure));
    }
  }
  const std::vector<std::string> idle = simulator_of(context).idle_kernels();
  CAPTURE(idle);
  CHECK(idle.empty());
}

TEST_CASE("a report is the error of its own stream, which then works again", "[reports]") {
  const Context context(Backend::Sim);
  const auto trits = context.upload(std::vector<std::int8_t>(64, 1));
  auto words = context.allocate<std::uint32_t>(4);
  auto too_few = context.allocate<std::uint32_t>(3);
  Stream stream = context.create_stream();
  for (int round = 0; round < 2; ++round) {
    pack_ternary(stream, trits, 1, 64, View<std::uint32_t>(too_few.data(), 4));
    CHECK_NOTHROW(context.create_stream().synchronize());
    const Error error = test::error_of([&] { stream.synchronize(); });
    CHECK(error.kind() == Error::Kind::Launch);
    CHECK_THAT(error.what(), mentions("out-of-bounds") && mentions(" ternary/packing.cu:"));

    pack_ternary(stream, trits, 1, 64, words);
    stream.synchronize();
    CHECK(context.download(words) == std::vector<std::uint32_t>(4, 0x55555555));
  }

  Stream other = context.create_stream();
  pack_ternary(stream, trits, 1, 64, words);
  pack_ternary(other, trits, 1, 64, words);
  CHECK_THAT(test::error_of([&] { other.synchronize(); }).what(), mentions("stream-race"));
}

TEST_CASE("a report of the null stream goes to no other", "[reports]") {
  const Context context(Backend::Sim);
  const auto trits = context.upload(std::vector<std::int8_t>(64, 1));
  auto too_few = context.allocate<std::uint32_t>(3);
  Stream stream = context.wrap_stream(nullptr);
  pack_ternary(stream, trits, 1, 64, View<std::uint32_t>(too_few.data(), 4));
  CHECK_NOTHROW(context.create_stream().synchronize());
  CHECK_THAT(test::error_of([&] { stream.synchronize(); }).what(), mentions("out-of-bounds"));
}

TEST_CASE("a read of one element past an input is caught, though it changes nothing", "[reports]") {
  verify::Op faulty = verify::OpList::built_in().at("pack_binary");
  faulty.run = [sound = faulty.run](verify::Harness& harness, const verify::Values& arguments) {
    sound(harness, arguments);
    const auto values = harness.input<std::uint8_t>("values", arguments["values"]);
    pack_binary(harness.stream(), View<const std::uint8_t>(values.data(), values.size() + 1),
                harness.output<std::uint32_t>("unchecked", {1}));
  };
  const verify::Values arguments{{{"values", verify::Tensor::zeros(verify::Dtype::U8, {5})}}};
  const auto fault = verify::check(Context(Backend::Sim), faulty, arguments, 1);
  CHECK_THAT(fault.value_or(verify::Fault()).message, mentions("out-of-bounds"));
}

TEST_CASE("a case's seed picks the device, and shrinking and a replay keep it", "[reports]") {
  const Context context(Backend::Sim);
  const verify::Op sound = verify::OpList::built_in().at("pack_binary");
  verify::Op faulty = sound;
  faulty.run = [&](verify::Harness& harness, const verify::Values& arguments) {
    sound.run(harness, arguments);
    if (simulator_of(context).multiprocessors() != 3) return;
    const auto bits = context.upload(std::vector<std::uint8_t>(1, 1));
    auto word = context.allocate<std::uint32_t>(1);
    pack_binary(harness.stream(), bits, View<std::uint32_t>(word.data() + 1, 1));
  };
  const verify::Verdict verdict = verify::verify_op(context, faulty, 1, 12);
  REQUIRE(verdict.failure);
  const verify::Failure failure = verdict.failure.value_or(verify::Failure());
  CHECK_THAT(failure.shrunken_fault.message, mentions("out-of-bounds"));
  CHECK(failure.shrunken["values"].size() < failure.drawn["values"].size());

  const verify::Replay replay = verify::parse_replay(
      verify::encode_replay({faulty.name, failure.shrunken, {}, "", failure.seed}));
  CHECK(verify::check(context, faulty, replay.arguments, replay.seed));
  CHECK_FALSE(verify::check(context, faulty, replay.arguments, replay.seed + 1));
}

TEST_CASE("the simulator is never chosen for a caller, and is no GPU", "[reports]") {
  CHECK(Context().backend() != Backend::Sim);
  const ContextOptions options{Policy::RequireGpu, Backend::Sim};
  CHECK(test::error_of([&] { return Context(options); }).reason() == Reason::InvalidInput);
}

}  // namespace
}  // namespace myelin
