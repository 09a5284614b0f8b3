#include <algorithm>
#include <fstream>
#include <sstream>

#include <myelin/verify.hpp>

#include "support/catch.hpp"

namespace myelin::verify {
namespace {

using test::mentions;

Replay fixture(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(std::string(MYELIN_FIXTURES) + "/ternary/" + name + ".replay.json").rdbuf();
  return parse_replay(text.str());
}

/// What checking says of the fixture's op when `fault` stands in for its kernel.
std::string fault_in(const std::string& name,
                     const std::function<void(Harness&, const Values&, const Op&)>& fault) {
  const Replay replay = fixture(name);
  const Op sound = OpList::built_in().at(replay.op);
  Op faulty = sound;
  faulty.run = [&](Harness& harness, const Values& in) { fault(harness, in, sound); };
  return check(Context(Backend::Cpu), faulty, replay.arguments).value_or(Fault{}).message;
}

TEST_CASE("a replay file gives every drawn input back, bit for bit") {
  const OpList list = OpList::built_in();
  for (const Op& op : list.ops()) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      Choices choices(seed);
      const Values drawn = op.draw(choices);
      const Replay read = parse_replay(encode_replay({op.name, drawn, {}, "a \"note\"\n", seed}));
      CHECK(read.seed == seed);
      CHECK(read.note == "a \"note\"\n");
      REQUIRE(describe(read.arguments) == describe(drawn));
      for (const auto& [name, tensor] : drawn.tensors)
        CHECK(std::ranges::equal(tensor.bytes(), read.arguments[name].bytes()));

      Choices again(choices.record());
      CHECK(encode_replay({op.name, op.draw(again)}) == encode_replay({op.name, drawn}));
    }
  }
}

TEST_CASE("a malformed replay file is refused with the place") {
  const auto with_x = [](const std::string& x) {
    return parse_replay(
        R"({"format": "myelin-replay", "version": 1, "op": "o", "arguments": {"x": )" + x + "}}");
  };
  CHECK(with_x(R"({"dtype": "u8", "shape": [3], "bits": "ff*2 01"})")
            .arguments["x"]
            .values<std::uint8_t>() == std::vector<std::uint8_t>{255, 255, 1});
  CHECK_THROWS_WITH(with_x(R"({"dtype": "u8", "shape": [3], "bits": "01*2"})"),
                    mentions("arguments.x: \"bits\" has 2 elements, not 3"));
  CHECK_THROWS_WITH(with_x(R"({"dtype": "u8", "shape": [3], "bits": "01*4"})"),
                    mentions("more than 3"));
  CHECK_THROWS_WITH(with_x(R"({"dtype": "u8", "shape": [2], "bits": "01 100"})"),
                    mentions("element 1"));
  CHECK_THROWS_WITH(with_x(R"({"dtype": "u8", "shape": [0, 99999999999], "bits": ""})"),
                    mentions("limit"));
  CHECK_THROWS_WITH(with_x(R"({"dtype": "u8", "shape": [-1], "bits": ""})"),
                    mentions("list of sizes"));
  CHECK_THROWS_WITH(with_x("3"), mentions("arguments.x"));
  CHECK_THROWS_WITH(with_x(std::string(100, '[')), mentions("nested"));
  CHECK_THROWS_WITH(parse_replay("{\n\"format\""), mentions("line 2"));
  CHECK_THROWS_WITH(parse_replay(R"({"format": "myelin-replay", "version": 2})"),
                    mentions("version 1, not 2"));
}

TEST_CASE("small arguments that ask for a huge result are refused at once") {
  constexpr std::size_t kSide = 1 << 16;
  const Values arguments{{{"words", Tensor::zeros(Dtype::U32, {kSide, 1})},
                          {"scales", Tensor::zeros(Dtype::F32, {kSide, 1})},
                          {"x", Tensor::zeros(Dtype::F32, {1, kSide})}}};
  const Op op = OpList::built_in().at("ternary_gemm");
  CHECK_THROWS_WITH(run(Context(Backend::Cpu), op, arguments), mentions("2^30"));
  CHECK_THROWS_WITH(check(Context(Backend::Cpu), op, arguments), mentions("2^30"));
}

TEST_CASE("the tile-tail fixture fails a kernel that drops the short last group") {
  CHECK_THAT(fault_in("tile-tail",
                      [](Harness& harness, Values in, const Op& sound) {
                        std::ranges::fill(in.tensors.at("x").bytes().subspan(128 * sizeof(float)),
                                          std::byte{0});
                        sound.run(harness, in);
                      }),
             mentions("expected 5948 (0x45B9E000), got 5168"));
}

TEST_CASE("the tile-tail fixture fails a kernel that reads past x") {
  CHECK_THAT(fault_in("tile-tail",
                      [](Harness& harness, const Values& in, const Op& sound) {
                        const float beyond = harness.input<float>("x", in["x"]).data()[131];
                        *harness.output<float>("y", {1}).data() =
                            sound.oracle(in)["y"].values<float>()[0] + 0 * beyond;
                      }),
             mentions("nan"));
}

TEST_CASE("the odd-rows fixture fails a kernel that stores a fourth row") {
  CHECK_THAT(fault_in("odd-rows",
                      [](Harness& harness, const Values& in, const Op& sound) {
                        std::vector<float> y = sound.oracle(in)["y"].values<float>();
                        y.resize(8);
                        std::ranges::copy(y, harness.output<float>("y", {3, 2}).data());
                      }),
             mentions("guard after y"));
}

TEST_CASE("the scratch fixture fails a kernel that adds into memory it never cleared") {
  CHECK_THAT(fault_in("uninitialised-scratch",
                      [](Harness& harness, const Values&, const Op&) {
                        for (float& y : std::span(harness.output<float>("y", {4}).data(), 4))
                          y += 256;
                      }),
             mentions("expected 256"));
}

}  // namespace
}  // namespace myelin::verify
