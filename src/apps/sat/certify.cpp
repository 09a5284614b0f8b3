#include "apps/sat/certify.hpp"

#include <chrono>

#include <myelin/error.hpp>

#include "apps/sat/z3_process.hpp"

namespace myelin::apps {
namespace {

using State = Z3Process::State;
constexpr double kWalkersHeadStart = 10;

[[noreturn]] void fail_without_answer() {
  throw Error(Error::Kind::Unavailable, std::nullopt,
              "Z3 ended with no answer; try without --certify");
}

}  // namespace

Certified solve_and_certify(const Context& context, const Cnf& cnf, const SatOptions& options,
                            const std::filesystem::path& helper, const Solver& solve) {
  const auto began = std::chrono::steady_clock::now();
  bool is_stopped = false;
  const auto may_go_on = [&](const SatProgress& progress) {
    is_stopped = is_stopped || (options.progress && !options.progress(progress));
    return !is_stopped;
  };

  Z3Process decider(helper, cnf);
  SatOptions watched = options;
  watched.progress = [&](const SatProgress& progress) {
    const State state = decider.poll();
    const bool has_model = state == State::Satisfiable && progress.seconds < kWalkersHeadStart;
    return may_go_on(progress) && (state == State::Running || has_model);
  };
  Certified result{solve(context, cnf, watched)};
  const auto now = [&] {
    SatProgress progress = result.search.progress;
    progress.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return progress;
  };

  if (result.search.end == SatEnd::Solved) {
    decider.stop();
    const State state =
        Z3Process(helper, cnf, result.search.values).wait([&] { return may_go_on(now()); });
    if (state == State::Unsatisfiable) throw Disagreement("Z3 rejects the walkers' model");
    if (state == State::Satisfiable) result.verdict = Z3Verdict::ConfirmedModel;
    if (state == State::Failed && may_go_on(now())) fail_without_answer();
    return result;
  }

  const State state =
      decider.wait([&] { return now().seconds < options.max_seconds && may_go_on(now()); });
  // Ctrl-C at a terminal ends Z3 too.
  if (state == State::Failed && may_go_on(now())) fail_without_answer();
  if (state == State::Unsatisfiable) result.verdict = Z3Verdict::Unsatisfiable;
  if (state != State::Satisfiable) return result;
  if (sat_false_clauses(cnf, decider.model()) != 0)
    throw Disagreement("Z3's model leaves a clause false");
  return {std::move(result.search), Z3Verdict::FoundModel, decider.model()};
}

}  // namespace myelin::apps
