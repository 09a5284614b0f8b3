// No built-in op fails, so the report of a failure is checked on one with a planted fault.
#include <filesystem>
#include <iostream>
#include <sstream>

#include "cli/verify.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using test::mentions;

/// Works in a fresh folder, and keeps what goes to standard output.
class Terminal {
 public:
  Terminal() { fs::current_path(folder_.path()); }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    std::cout.rdbuf(standard_output_);
    std::error_code ignored;
    fs::current_path(start_, ignored);
  }

  int verify(const VerifyOptions& options, const verify::OpList& ops) {
    output_.str("");
    std::cout.rdbuf(output_.rdbuf());
    const int code = verify_ops({.backend = "cpu"}, options, ops);
    std::cout.rdbuf(standard_output_);
    return code;
  }

  std::string output() const { return output_.str(); }

 private:
  test::TemporaryFolder folder_;
  fs::path start_ = fs::current_path();
  std::streambuf* standard_output_ = std::cout.rdbuf();
  std::ostringstream output_;
};

/// pack_binary, but for element 37, which it turns over. That is bit 5 of word 1.
verify::OpList faulty_ops() {
  constexpr std::size_t kSpoilt = 37;
  verify::Op op = verify::OpList::built_in().at("pack_binary");
  op.run = [real = op.run](verify::Harness& harness, verify::Values arguments) {
    const std::span<std::byte> values = arguments.tensors.at("values").bytes();
    if (values.size() > kSpoilt)
      values[kSpoilt] = values[kSpoilt] == std::byte{0} ? std::byte{1} : std::byte{0};
    real(harness, arguments);
  };
  verify::OpList ops;
  ops.add(op);
  return ops;
}

TEST_CASE("a fault is reported with a replay file that shows it again") {
  Terminal terminal;
  REQUIRE(terminal.verify({}, faulty_ops()) == CheckFailed);
  const std::string report = terminal.output();

  const std::string opening = "pack_binary failed at seed ";
  REQUIRE(report.starts_with(opening));
  const std::string seed = report.substr(opening.size(), report.find('\n') - opening.size());
  const std::string file = "pack_binary-" + seed + ".replay.json";
  const std::string difference = "index 1: expected 0 (0x00000000), got 32 (0x00000020)";
  CHECK_THAT(report, mentions("shrunken: values=u8[38]"));
  CHECK_THAT(report, mentions(difference));
  CHECK_THAT(report, mentions("myelin verify --backend cpu --replay " + file + "\n"));
  CHECK_THAT(report, mentions("0 passed, 1 failed"));

  VerifyOptions replay;
  replay.replay = file;
  CHECK(terminal.verify(replay, faulty_ops()) == CheckFailed);
  CHECK_THAT(terminal.output(), mentions(difference));
  CHECK(terminal.verify(replay, verify::OpList::built_in()) == Success);

  VerifyOptions seed_alone;
  seed_alone.seed = seed;
  seed_alone.cases = "1";
  CHECK(terminal.verify(seed_alone, faulty_ops()) == CheckFailed);
}

}  // namespace
}  // namespace myelin::cli
