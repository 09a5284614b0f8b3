// Properties, fuzzers, proofs and the other tests, all through CTest.
#include "gate/answers.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

constexpr std::string_view kOpFuzzer = "fuzz.op.";

std::string from_xml(std::string text) {
  const std::pair<std::string_view, std::string_view> entities[] = {
      {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}};
  for (const auto& [entity, character] : entities) {
    for (std::size_t at = 0; (at = text.find(entity, at)) != std::string::npos; ++at)
      text.replace(at, entity.size(), character);
  }
  return text;
}

/// One <testcase>. Its own text has no bare quote or angle bracket.
Step result_of(const std::string& name, const std::string& element) {
  const std::string status = between(element, " status=\"", "\"");
  const std::string output = from_xml(between(element, "<system-out>", "</system-out>"));
  Step step{"test " + name};
  if (status == "run") return step;
  if (status == "fail") return {step.name, Status::Failed, "", tail(output)};

  const std::string reason = between(output + "\n", "SKIPPED: ", "\n");
  step.summary =
      reason.empty() ? "it did not run: " + from_xml(between(element, "message=\"", "\"")) : reason;
  // The outside data are other projects' files, which no checkout has.
  step.status = reason == "MYELIN_DATA is not set" ? Status::Skipped : Status::Unchecked;
  return step;
}

bool is_wanted(const Session& session, const Test& test, const TestResults& known) {
  const Selection& selection = session.report.selection;
  if (has(test.labels, "gpu") && !session.options.gpu) return false;
  if (has(test.labels, "wgsl") && !wants_webgpu(session)) return false;
  for (const char* backend : {"sim", "cpu", "cuda"}) {
    // Unless their results are known, the gate has made these checks itself.
    bool repeats = test.name == replay_test_name(backend);
    for (const std::string& family : selection.families)
      repeats = repeats || test.name == verify_test_name(family, backend);
    if (repeats) return known.contains(test.name);
  }
  if (selection.whole_suite) return true;
  if (test.name.starts_with(kOpFuzzer))
    return has(selection.ops, test.name.substr(kOpFuzzer.size()));
  return std::ranges::any_of(test.labels,
                             [&](const auto& label) { return selection.families.contains(label); });
}

/// Evidence that nobody wrote would otherwise go unnoticed.
void require_evidence(Session& session, const std::vector<Test>& tests) {
  for (const std::string& op : session.report.selection.ops) {
    const std::string name = std::string(kOpFuzzer) + op;
    if (std::ranges::count(tests, name, &Test::name) == 0)
      session.add({"test " + name, Status::Unchecked, "this build has no fuzzer for the op"});
  }
  for (const std::string& family : session.report.selection.families) {
    const auto is_property = [&](const Test& test) {
      return has(test.labels, "props") && has(test.labels, family);
    };
    if (std::ranges::none_of(tests, is_property)) {
      session.add({"properties of " + family, Status::Unchecked,
                   "no test has the labels props and " + family});
    }
  }
}

/// Tests are named by number, since CTest limits the length of a pattern.
TestResults run_numbered(const Session& session, const Words& numbers, double& cpu_seconds) {
  const fs::path file = session.scratch / "ctest.xml";
  Words words{session.build.setting("CMAKE_CTEST_COMMAND"), "--output-junit", file};
  words.insert(words.end(), {"--tests-information", "0,0,0," + joined(numbers, ","), "--parallel",
                             std::to_string(session.options.jobs)});
  if (session.options.fail_fast) words.emplace_back("--stop-on-failure");
  // Tests that go through every op leave out the families that are not named here.
  const Selection& selection = session.report.selection;
  const std::string families = selection.whole_suite ? "" : joined(selection.families, ",");
  words.insert(words.begin(), {session.build.setting("CMAKE_COMMAND"), "-E", "env",
                               "MYELIN_TEST_FAMILIES=" + families});
  cpu_seconds = run({words, session.build.folder(), true}).cpu_seconds;
  return fs::exists(file) ? read_test_results(file) : TestResults();
}

}  // namespace

TestResults read_test_results(const fs::path& file) {
  const std::string text = read_file(file).value_or("");
  if (text.find("</testsuite>") == std::string::npos)
    throw std::invalid_argument(file.string() + " is no whole JUnit file of CTest's");
  TestResults results;
  constexpr std::string_view kOpen = "<testcase ";
  for (std::size_t at = text.find(kOpen); at != std::string::npos;) {
    const std::size_t next = text.find(kOpen, at + 1);
    const std::string element = text.substr(at, next - at);
    const std::string name = from_xml(between(element, " name=\"", "\""));
    results[name] = result_of(name, element);
    at = next;
  }
  return results;
}

void run_tests(Session& session, const TestResults& known) {
  std::vector<Test> tests;
  const Process lister{{session.build.setting("CMAKE_CTEST_COMMAND"), "--show-only=json-v1"},
                       session.build.folder()};
  const auto list = [&](const Outcome& outcome, Step& step) {
    tests = read_tests(outcome.out);
    step.summary = counted(tests.size(), "test");
  };
  if (!session.run({{"list the tests", lister, list}})) return;
  const std::size_t listing = session.report.steps.size() - 1;
  require_evidence(session, tests);
  if (session.has_stopped()) return;

  Words wanted;
  Words numbers;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (!is_wanted(session, tests[i], known)) continue;
    wanted.push_back(tests[i].name);
    if (!known.contains(tests[i].name)) numbers.push_back(std::to_string(i + 1));
  }
  Step& step = session.report.steps[listing];
  step.summary = std::to_string(wanted.size()) + " of " + step.summary + " apply";
  TestResults results;
  if (!numbers.empty()) results = run_numbered(session, numbers, step.cpu_seconds);
  const bool cut_short = session.options.fail_fast && std::ranges::any_of(results, [](auto& each) {
                           return each.second.status == Status::Failed;
                         });

  for (const std::string& name : wanted) {
    const TestResults& source = known.contains(name) ? known : results;
    const auto found = source.find(name);
    if (found == source.end() && cut_short) continue;
    Step result = found != source.end()
                      ? found->second
                      : Step{"test " + name, Status::Unchecked, "CTest gave no result"};
    if (&source == &known && result.status == Status::Passed) result.summary = "in an earlier run";
    session.report.steps.push_back(std::move(result));
  }
}

}  // namespace myelin::gate
