// Each row has a twin on our cpu backend. SATLIB's files come from the folder MYELIN_DATA.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>

#include <myelin/oracle/sat.hpp>
#include <myelin/sat.hpp>

#include "bench/gpu.hpp"
#include "formats/sat/dimacs.hpp"

namespace myelin::bench {
namespace {

using Words = std::vector<std::uint32_t>;

/// A file's name, or a number of variables for random 3-SAT with too many clauses to be solved.
Cnf formula_named(const std::string& name) {
  if (const std::size_t variables = std::strtoul(name.c_str(), nullptr, 10); variables != 0)
    return oracle::random_cnf(variables, variables * 47 / 10, 3, 1);
  const char* folder = std::getenv("MYELIN_DATA");
  if (folder == nullptr) throw Skipped("MYELIN_DATA is not set");
  formats::InputFile file(std::filesystem::path(folder) / "sat" / (name + ".cnf"));
  return formats::read_dimacs(file).cnf;
}

Timing time_call(const Context& context, Stream& stream, const std::function<void()>& call) {
  const auto once = [&](std::size_t /*copy*/) { call(); };
  return context.backend() == Backend::Cpu ? time_on_host(0, 1, once)
                                           : time_in_graph(stream, 0, 1, once);
}

/// The time of a million flips, over all walkers, with the recount that begins a call.
Timing time_flips(const Context& context, const Cnf& cnf, std::size_t count, SatRule rule) {
  const SatWalkers walkers{count != 0 ? count : sat_default_walkers(cnf), 1};
  const SatFormula formula(context, cnf);
  const SatFlips flips{std::clamp(static_cast<std::uint32_t>(formula.clauses()), 2048U, 1U << 17),
                       0, rule};
  const Words start = sat_initialize(context, cnf.variables, walkers);
  const auto from = context.upload(start);
  auto to = context.allocate<std::uint32_t>(start.size());
  auto scores = context.allocate<std::int32_t>(walkers.count);
  auto lowest = context.allocate<std::int32_t>(walkers.count);
  auto after = context.allocate<std::uint32_t>(walkers.count);
  Stream stream = context.create_stream();
  stream.reserve_workspace(sat_workspace_bytes(formula, walkers.count));
  Timing timing = time_call(context, stream, [&] {
    sat_step(stream, formula, walkers, flips, from, {to, scores, lowest, after});
  });

  // The oracle passes over the formula for each flip, so it follows one walker of a small one.
  const Words ends = context.download(to);
  require_bits(oracle::sat_scores(cnf, ends, walkers.count), context.download(scores));
  const Words due = (cnf.variables <= 2000 ? oracle::sat_step(cnf, {1, 1}, flips, start)
                                           : sat_step(cpu_context(), SatFormula(cpu_context(), cnf),
                                                      {1, 1}, flips, start))
                        .assignments;
  require_bits(due, Words(ends.begin(), ends.begin() + std::ssize(due)));
  if (std::ranges::min(context.download(scores)) == 0)
    throw std::runtime_error("a walker stopped early");
  timing.median_seconds *= 1e6 / static_cast<double>(walkers.count * flips.count);
  return timing;
}

/// The median over seeds, with the formula's upload. sat_solve checks each model.
Timing time_to_model(const Context& context, const Cnf& cnf, std::size_t walkers) {
  std::uint64_t seed = 0;
  const auto solve = [&] {
    const auto start = std::chrono::steady_clock::now();
    sat_solve(context, cnf, {.seed = ++seed, .walkers = walkers, .max_seconds = INFINITY});
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  return take_samples(0, solve, true);
}

/// All the other ops, as a caller would chain them.
Timing time_ranking(const Context& context, const Cnf& cnf) {
  const SatWalkers walkers{sat_default_walkers(cnf), 1};
  const SatFormula formula(context, cnf);
  auto rows = context.allocate<std::uint32_t>(walkers.count * sat_words(cnf.variables));
  auto scores = context.allocate<std::int32_t>(walkers.count);
  auto solved = context.allocate<std::uint8_t>(walkers.count);
  auto least = context.allocate<std::int32_t>(1);
  auto walker = context.allocate<std::int32_t>(1);
  auto values = context.allocate<std::uint8_t>(cnf.variables);
  Stream stream = context.create_stream();
  const Timing timing = time_call(context, stream, [&] {
    sat_initialize(stream, cnf.variables, walkers, 0, rows);
    sat_scores(stream, formula, rows, walkers.count, scores);
    sat_check(stream, scores, solved);
    sat_best(stream, scores, least, walker);
    sat_extract(stream, rows, cnf.variables, walkers.count, walker, values);
  });
  const Words start = oracle::sat_initialize(cnf.variables, walkers);
  const auto due = oracle::sat_scores(cnf, start, walkers.count);
  require_bits(oracle::sat_check(due), context.download(solved));
  require_bits(
      oracle::sat_extract(start, cnf.variables, walkers.count, oracle::sat_best(due).walker),
      context.download(values));
  return timing;
}

void add_pair(const std::string& name, const std::function<Timing(const Context&)>& measure) {
  add_row("sat/" + name + "/myelin", [=] { return measure(gpu_context()); });
  add_row("sat/" + name + "/cpu", [=] { return measure(cpu_context()); });
}

}  // namespace

void add_sat_rows() {
  for (const std::string name : {"uuf250-01", "2000", "100000"}) {
    const auto flips = [=](std::size_t walkers, SatRule rule) {
      return [=](const Context& on) { return time_flips(on, formula_named(name), walkers, rule); };
    };
    add_pair("million_flips/" + name + "/all_walkers", flips(0, SatRule::ProbSat));
    add_pair("million_flips/" + name + "/all_walkers_walksat", flips(0, SatRule::WalkSat));
    add_pair("million_flips/" + name + "/one_walker", flips(1, SatRule::ProbSat));
  }
  add_pair("rank/2000", [](const Context& on) { return time_ranking(on, formula_named("2000")); });
  add_row("sat/model/f2000/all_walkers/myelin",
          [] { return time_to_model(gpu_context(), formula_named("f2000"), 0); });
  add_row("sat/model/f2000/one_walker/cpu",
          [] { return time_to_model(cpu_context(), formula_named("f2000"), 1); });
}

}  // namespace myelin::bench
