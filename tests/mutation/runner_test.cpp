// The files that a run reads, its ids, its workers, and its verdicts on cases that are made weak.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "mutation/campaign.hpp"
#include "mutation/journal.hpp"
#include "mutation/suite.hpp"
#include "mutation/workers.hpp"
#include "support/catch.hpp"

namespace myelin::mutation {
namespace {

namespace fs = std::filesystem;

template <class Parse>
void check_refusal(Parse parse, const std::string& text, const std::string& start) {
  INFO(text);
  try {
    parse(text);
    FAIL("it was accepted");
  } catch (const std::invalid_argument& error) {
    CHECK(std::string(error.what()).substr(0, start.size()) == start);
  }
}

TEST_CASE("waivers share a reason, which may be on their line or below", "[files]") {
  const Waivers expected = {{"a:1:x", "One reason."}, {"a:2:x", "One reason."}, {"b:1:y", "Two."}};
  CHECK(parse_waivers("myelin-waivers 1\na:1:x\n# note\na:2:x\n  One\n\treason.\nb:1:y Two.\n") ==
        expected);
  CHECK(parse_waivers("\xEF\xBB\xBF"
                      "a:1:x \r\na:2:x  One reason.\r\n\r\nb:1:y\r\n Two.") == expected);
  CHECK(parse_waivers("").empty());

  check_refusal(parse_waivers, "a:1:x\n\nb:1:y Two.", "line 1: 'a:1:x' is waived with no reason");
  check_refusal(parse_waivers, "a:1:x One.\na:1:x Two.", "line 2: 'a:1:x' is waived twice");
  check_refusal(parse_waivers, "a:1:x\nNot indented.", "line 2: 'Not' is no mutant's id");
  check_refusal(parse_waivers, "\n  A reason.", "line 2: an indented line");
  check_refusal(parse_waivers, "myelin-waivers 2", "line 1: the version is '2'");
}

TEST_CASE("a resume file may be cut anywhere, and joined to another", "[files]") {
  const Verdict killed{Outcome::TimeOut, "scan seed 1", "it did not end."};
  const std::string first = journal_heading("f") + journal_line("a:1:x", killed);
  const std::string last = journal_line("b:1:x", {Outcome::Survived});
  for (std::size_t kept = 0; kept + 1 < last.size(); ++kept) {
    CHECK(parse_journal(first + last.substr(0, kept)).verdicts ==
          std::map<std::string, Verdict>{{"a:1:x", killed}});
  }
  CHECK(parse_journal(first + journal_heading("f") + last).verdicts.size() == 2);

  check_refusal(parse_journal, first + journal_heading("g"), "line 3: this part is of other");
  check_refusal(parse_journal, last, "line 1: this is no resume file");
  check_refusal(parse_journal, "myelin-mutation 2 f", "line 1: the version is '2'");
  check_refusal(parse_journal, first + "a\tlost\t\t\t.", "line 3: 'lost' is no outcome");
}

TEST_CASE("an id outlives other lines, spacing and the checkout's folder", "[files]") {
  const fs::path top = fs::temp_directory_path() / concat("myelin-ids-", getpid());
  const auto id_in = [&](const char* checkout, const char* text, std::uint32_t line) {
    const fs::path file = top / checkout / "my src" / "k.cu";
    fs::create_directories(file.parent_path());
    fs::create_directories(top / checkout / ".git");
    std::ofstream(file) << text;
    return Catalog({{{{file.string(), line}, "negate"}}, {}}).mutants().at(0).id;
  };
  // Users' waivers hold ids, so the hash is frozen.
  CHECK(id_in("one", "x = a + b;\n", 1) == "my%20src/k.cu:4443d79f:negate");
  CHECK(id_in("two", "// new\r\n  x = a+b;", 2) == "my%20src/k.cu:4443d79f:negate");
  CHECK(id_in("two", "x = a + b;\nx = a + b;\n", 2) == "my%20src/k.cu:4443d79f.2:negate");
  CHECK(id_in("two", "x = a - b;\n", 1) != "my%20src/k.cu:4443d79f:negate");
  fs::remove_all(top);
}

TEST_CASE("a worker's crash costs one mutant, and a kill from outside is no verdict", "[files]") {
  std::map<std::size_t, Outcome> outcomes;
  const auto note = [&](std::size_t item, const Verdict& seen) { outcomes[item] = seen.outcome; };
  const auto raise = [](std::size_t signal) {
    std::raise(static_cast<int>(signal));
    return Verdict{Outcome::Survived};
  };
  judge_in_workers({SIGSEGV, 0, SIGXCPU}, 2, raise, note);
  CHECK(outcomes == std::map<std::size_t, Outcome>{{0, Outcome::Survived},
                                                   {SIGSEGV, Outcome::Fault},
                                                   {SIGXCPU, Outcome::TimeOut}});
  CHECK_THROWS_AS(judge_in_workers({SIGKILL}, 1, raise, note), std::runtime_error);
  const auto fail = [](std::size_t) -> Verdict { throw std::logic_error("why"); };
  CHECK_THROWS_WITH(judge_in_workers({0}, 1, fail, note), "a worker failed: why");
}

TEST_CASE("the usual test forgives 1e-4 and no more", "[files]") {
  const auto y = [](float value) { return verify::Values{{{"y", {{1}, std::vector{value}}}}}; };
  CHECK_FALSE(beyond_tolerance(y(100.0F), y(100.01F)));
  CHECK_FALSE(beyond_tolerance(y(0.0F), y(-0.00009F)));
  CHECK(beyond_tolerance(y(100.0F), y(100.02F)));
  CHECK(beyond_tolerance(y(1.0F), y(std::numeric_limits<float>::quiet_NaN())));
}

TEST_CASE("the page shows source as text", "[files]") {
  const SourceFile file{"k.cu", "<b>.cu", {"if (a<b) </div><script>"}};
  const Mutant mutant{"<i>", &file, 1, "negate"};
  const std::string page =
      html_of({{}, {}, false, 1, {{&mutant, {Outcome::Survived}, "<u>", {}, {{"<s>", ""}}}}});
  for (const char* tag : {"<b>", "<script>", "<i>", "<u>", "<s>"})
    CHECK(page.find(tag) == std::string::npos);
  CHECK(page.find("if (a&#60;b)") != std::string::npos);
}

verify::OpList list_of(verify::Op op) {
  verify::OpList list;
  list.add(std::move(op));
  return list;
}

TEST_CASE("weak cases let mutants live, and leave lines unreached", "[sim]") {
  const Context context(Backend::Sim);
  verify::Op op = verify::OpList::built_in().at("unpack_binary");
  const verify::OpList strong = list_of(op);
  op.workloads.clear();
  op.draw = [](verify::Choices&) {
    return verify::Values{{{"words", verify::Tensor::zeros(verify::Dtype::U32, {1})},
                           {"count", verify::Tensor::scalar(5)}}};
  };
  const verify::OpList weak = list_of(op);

  const Plan plan{.files = {{source_root() / "src/bits/packing.hpp", 0}}, .cases = 20};
  const Score of_strong = run_campaign(context, strong, plan).score();
  const Score of_weak = run_campaign(context, weak, plan).score();
  CHECK(of_weak.total == of_strong.total);
  CHECK(of_strong.survived() <= 1);
  CHECK(of_weak.survived() > of_weak.total / 2);

  const auto misses_vector_store = [&](const verify::OpList& list) {
    const LinesReached reach = measure_reach(context, list, plan);
    return std::ranges::any_of(reach.unreached, [](const CodeLine& line) {
      return line.file->text_of(line.line).find("<uint4*>(bytes) = run") != std::string::npos;
    });
  };
  CHECK(misses_vector_store(weak));
  CHECK_FALSE(misses_vector_store(strong));
}

TEST_CASE("no mutant is judged by a case that fails without one", "[sim]") {
  verify::Op op = verify::OpList::built_in().at("pack_binary");
  op.oracle = [](const verify::Values&) {
    return verify::Values{{{"words", verify::Tensor::scalar(1)}}};
  };
  CHECK_THROWS_AS(run_campaign(Context(Backend::Sim), list_of(op), {.cases = 1}), BaselineFailure);

  // Nor when a worker is the first to meet it.
  verify::OpList two = list_of(verify::OpList::built_in().at("unpack_binary"));
  two.add(op);
  CHECK_THROWS_WITH(measure_reach(Context(Backend::Sim), two, {.cases = 1, .jobs = 2}),
                    test::mentions("pack_binary seed 1 fails with no mutant"));
}

}  // namespace
}  // namespace myelin::mutation
