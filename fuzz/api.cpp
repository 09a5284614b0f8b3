// Sequences of public calls, on the simulator and the CPU. A call gives the oracle's bits and
// changes nothing else, or it throws an Error for a documented cause and changes nothing at all.
#include <iostream>

#include "api/steps.hpp"
#include "backends.hpp"
#include "runtime/access.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  constexpr std::size_t kMostSteps = 32;
  static const std::vector<Context> contexts = open_backends();
  // Before the session, whose streams wait for the work that uses what the steps hold.
  std::vector<Step> steps = ternary_steps();
  for (const auto more : {runtime_steps, similarity_steps, routing_steps, spiking_steps, sat_steps,
                          primitives_steps, transformer_steps}) {
    for (Step& step : more()) steps.push_back(std::move(step));
  }

  Session session(input, contexts);
  const std::uint64_t seed = session.choices.below(256);
  if (auto* simulator = detail::Access::device(contexts.front()).simulator())
    simulator->reseed(seed);
  try {
    while (session.has_input_left() && session.log.size() < kMostSteps) {
      const Step& step = session.any_of(steps);
      session.log.push_back(std::string(step.name) + ":");
      step.take(session);
    }
    session.settle();
  } catch (...) {
    std::cerr << "The steps up to the finding:\n";
    for (const std::string& line : session.log) std::cerr << "  " << line << '\n';
    throw;
  }
}
