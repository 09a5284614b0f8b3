#include "gate/answers.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

void read_verify(const Outcome& outcome, Step& step) {
  constexpr std::size_t kMostShown = 3;
  Verified verified = read_verified(outcome.out);
  if (!verified.failures.empty()) {
    step.status = Status::Failed;
    step.summary = counted(verified.failures.size(), "failure");
    verified.failures.resize(std::min(verified.failures.size(), kMostShown));
    step.detail = joined(verified.failures, "\n");
  } else if (step.status == Status::Passed) {
    if (verified.cases == 0) throw std::invalid_argument("no case ran");
    step.summary = counted(verified.cases, "case");
    if (verified.skipped != 0) step = {step.name, Status::Skipped, "is the oracle"};
  }
}

}  // namespace

std::string verify_test_name(const std::string& family, const std::string& backend) {
  return "verify." + family + "." + backend;
}

std::string replay_test_name(const std::string& backend) {
  return verify_test_name("fixtures", backend);
}

Task verify_task(const Session& session, const std::string& op, const std::string& backend) {
  Words words{"verify", op, "--backend", backend, "--json"};
  words.insert(words.end(), {"--seed", std::to_string(session.options.seed)});
  if (backend != "sim") words.insert(words.end(), {"--cases", "1000"});
  return {"verify " + op + " on " + backend, session.myelin(words), read_verify};
}

Task replay_task(const Session& session, const std::string& backend) {
  const fs::path fixtures = session.checkout.root() / "fixtures";
  return {"replays on " + backend,
          session.myelin({"verify", "--replay", fixtures, "--backend", backend, "--json"}),
          read_verify};
}

}  // namespace myelin::gate
