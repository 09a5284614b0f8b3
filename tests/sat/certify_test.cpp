#include "apps/sat/certify.hpp"

#include <cmath>
#include <fstream>

#include <myelin/oracle/sat.hpp>

#include "apps/sat/z3_process.hpp"
#include "runtime/parts.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::apps {
namespace {

using State = Z3Process::State;
using test::context;

State ask(const Cnf& cnf, const std::vector<std::uint8_t>& fixed = {}) {
  return Z3Process(detail::private_part("decide"), cnf, fixed).wait([] { return true; });
}

TEST_CASE("the walkers solve just the small formulas that Z3 does") {
  std::size_t solved = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::size_t length = 2 + seed % 3;
    const Cnf cnf = oracle::random_cnf(12, length == 2 ? 20 : length == 3 ? 58 : 125, length, seed);
    const SatResult result = sat_solve(context(), cnf,
                                       {.seed = seed,
                                        .walkers = 4,
                                        .rule = seed % 2 == 0 ? SatRule::ProbSat : SatRule::WalkSat,
                                        .max_flips = 5000});
    solved += result.end == SatEnd::Solved ? 1 : 0;
    CHECK(ask(cnf) == (result.end == SatEnd::Solved ? State::Satisfiable : State::Unsatisfiable));
  }
  CHECK((solved >= 8 && solved <= 32));
}

std::filesystem::path script_in(const test::TemporaryFolder& folder, const std::string& script) {
  std::filesystem::path path = folder.path() / "helper";
  std::ofstream(path) << "#!/bin/sh\n" << script << '\n';
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

TEST_CASE("checking a model takes Z3 no term for each variable") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  WARN("SKIPPED: the sanitizers reserve more addresses than this test's limit");
#else
  const test::TemporaryFolder folder;
  const std::string helper = detail::private_part("decide").string();
  Z3Process z3(script_in(folder, "ulimit -v 200000; exec '" + helper + "'"), {1000000},
               std::vector<std::uint8_t>(1000000, 1));
  CHECK(z3.wait([] { return true; }) == State::Satisfiable);
#endif
}

TEST_CASE("Z3 tells a model from another assignment") {
  const Cnf cnf{2, {1, 2, 0, -1, 0}};
  CHECK(ask(cnf, {0, 1}) == State::Satisfiable);
  for (const std::vector<std::uint8_t>& other : {std::vector<std::uint8_t>{0, 0}, {1, 0}, {1, 1}})
    CHECK(ask(cnf, other) == State::Unsatisfiable);
}

TEST_CASE("a helper that is wrong, fails or is missing certifies nothing") {
  const test::TemporaryFolder folder;
  const auto certify = [&](const Cnf& cnf, const std::string& script) {
    solve_and_certify(context(), cnf, {.walkers = 1, .max_flips = 0, .max_seconds = INFINITY},
                      script_in(folder, script));
  };
  const Cnf no_model{1, {1, 0, -1, 0}};
  CHECK_THROWS_AS(certify({}, "printf u"), Disagreement);
  CHECK_THROWS_AS(certify(no_model, "printf 's\\001'"), Disagreement);
  CHECK_THROWS_WITH(certify(no_model, "printf s"), test::mentions("no answer"));
  CHECK_THROWS_WITH(certify({}, "exit 1"), test::mentions("no answer"));
  CHECK_THROWS_WITH(solve_and_certify(context(), {}, {}, folder.path() / "none"),
                    test::mentions("libz3-dev"));
}

}  // namespace
}  // namespace myelin::apps
