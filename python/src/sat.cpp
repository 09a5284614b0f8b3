#include "binding.hpp"

namespace myelin::python {
namespace {

using Formula = Prepared<SatFormula>;
using Score = std::int32_t;
using Walk = Tuple<Like, Like, Like, Like>;

constexpr std::array<Choice<SatRule>, 2> kRules{
    {{"probsat", SatRule::ProbSat}, {"walksat", SatRule::WalkSat}}};
constexpr std::array kEnds{"solved", "flip_limit", "time_limit", "stopped", "empty_clause"};

Cnf cnf_of(Call& call, const Array& clauses, std::size_t variables) {
  const auto literals = call.host<std::int32_t>("clauses", clauses, Form::rank(1)).span();
  return {variables, {literals.begin(), literals.end()}};
}

Operand<const Word> assignments_of(Call& call, const Like& assignments, std::size_t variables) {
  auto in = call.input<Word>("assignments", assignments, Form::rank(2));
  if (in.columns() != sat_words(variables)) {
    call.refuse("an assignment has ", in.columns(), " words, but ", variables, " variables take ",
                sat_words(variables));
  }
  return in;
}

SatResult solve(const Array& clauses, std::size_t variables, std::uint64_t seed,
                std::size_t walkers, std::string_view rule, std::optional<std::uint64_t> max_flips,
                std::uint64_t restart_flips, double timeout, const Place* place) {
  Call call("sat_solve", place);
  const Cnf cnf = cnf_of(call, clauses, variables);
  const auto goes_on = [](const SatProgress&) {
    const GilTaken gil;
    return PyErr_CheckSignals() == 0;
  };
  const SatOptions options{seed,
                           walkers,
                           call.choose("rule", rule, kRules),
                           max_flips.value_or(SatOptions().max_flips),
                           restart_flips,
                           timeout,
                           goes_on};
  const Context& context = call.place().context;
  SatResult result = without_gil([&] { return sat_solve(context, cnf, options); });
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return result;
}

void make_formula(Formula* made, const Array& clauses, std::size_t variables, const Place* place) {
  Call call("SatFormula", place);
  const Cnf cnf = cnf_of(call, clauses, variables);
  const Context& context = call.place().context;
  new (made) Formula(prepare(call, [&](Stream&) { return SatFormula(context, cnf); }));
}

Varying initialize(Call& call, std::size_t variables, std::size_t walkers, std::uint64_t seed,
                   std::size_t first_walker, std::uint32_t attempt) {
  const auto assignments = call.output<Word>("out", {walkers, sat_words(variables)});
  return call.run<Varying>([&](Stream& on) {
    sat_initialize(on, variables, {walkers, seed, first_walker}, attempt, assignments);
  });
}

Walk step(Call& call, const Formula& prepared, const Like& assignments, std::uint32_t flips,
          std::string_view rule, std::uint64_t seed, std::size_t first_walker,
          std::uint64_t first_flip) {
  const SatFormula& formula = call.use(prepared);
  const auto from = assignments_of(call, assignments, formula.variables());
  const SatFlips path{flips, first_flip, call.choose("rule", rule, kRules)};
  const SatWalkViews to{
      call.output<Word>("out[0]", from.shape), call.output<Score>("out[1]", {from.rows()}),
      call.output<Score>("out[2]", {from.rows()}), call.output<Word>("out[3]", {from.rows()})};
  return call.run<Walk>([&](Stream& on) {
    sat_step(on, formula, {from.rows(), seed, first_walker}, path, from, to);
  });
}

Like scores_of(Call& call, const Formula& prepared, const Like& assignments) {
  const SatFormula& formula = call.use(prepared);
  const auto in = assignments_of(call, assignments, formula.variables());
  const auto scores = call.output<Score>("out", {in.rows()});
  return call.run([&](Stream& on) { sat_scores(on, formula, in, in.rows(), scores); });
}

Like solved_of(Call& call, const Like& scores) {
  const auto in = call.input<Score>("scores", scores, Form::rank(1));
  const auto solved = call.output<std::uint8_t>("out", in.shape);
  return call.run([&](Stream& on) { sat_check(on, in, solved); });
}

Pair best_of(Call& call, const Like& scores) {
  const auto in = call.input<Score>("scores", scores, Form::rank(1));
  const auto score = call.output<Score>("out[0]", {});
  const auto walker = call.output<std::int32_t>("out[1]", {});
  return call.run<Pair>([&](Stream& on) { sat_best(on, in, score, walker); });
}

Like extract(Call& call, const Like& assignments, std::size_t variables, const Array& walker) {
  const auto in = assignments_of(call, assignments, variables);
  const auto row = call.input<std::int32_t>("walker", walker, Form::of({}));
  const auto values = call.output<std::uint8_t>("out", {variables});
  return call.run([&](Stream& on) { sat_extract(on, in, variables, in.rows(), row, values); });
}

}  // namespace

void bind_sat(nb::module_& module) {
  nb::class_<SatResult>(module, "SatResult", "How a search ended, and the best that it found.")
      .def_prop_ro(
          "end", [](const SatResult& self) { return kEnds.at(static_cast<std::size_t>(self.end)); },
          "solved, flip_limit, time_limit or empty_clause. Only the last shows that no model "
          "exists.")
      .def_prop_ro(
          "values",
          [](const SatResult& self) { return to_numpy(self.values, {self.values.size()}); },
          "0 or 1 for each variable, as NumPy's uint8.")
      .def_ro("false_clauses", &SatResult::false_clauses, "0 just if it is solved.")
      .def_ro("walker", &SatResult::walker, "The walker that found the values.")
      .def_ro("walker_flips", &SatResult::walker_flips, "After how many flips.");
  module.def(
      "sat_solve", solve, "clauses"_a, "variables"_a, nb::kw_only(), "seed"_a = 0, "walkers"_a = 0,
      "rule"_a = "probsat", "max_flips"_a = nb::none(), "restart_flips"_a = 0,
      "timeout"_a = SatOptions().max_seconds, "context"_a = nb::none(),
      "Searches for a model. `clauses` are int32 literals on the CPU as in DIMACS, with a 0\n"
      "after each clause. `rule` is probsat or walksat, and 0 walkers picks a number.");

  nb::class_<Formula>(module, "SatFormula", "A formula with its occurrence lists.")
      .def("__init__", make_formula, "clauses"_a, "variables"_a, nb::kw_only(),
           "context"_a = nb::none(), "Takes what sat_solve does.")
      .def_prop_ro(
          "variables", [](const Formula& self) { return self.object.variables(); },
          "How many it has.")
      .def_prop_ro(
          "clauses", [](const Formula& self) { return self.object.clauses(); }, "How many it has.");
  def_op(module, "sat_initialize", initialize,
         "Random assignments [walkers, ceil(variables / 32)], a bit a variable. They are NumPy's,\n"
         "unless `out` is given.",
         "variables"_a, "walkers"_a, nb::kw_only(), "seed"_a = 0, "first_walker"_a = 0,
         "attempt"_a = 0);
  def_op(
      module, "sat_step", step,
      "(assignments, scores, lowest_scores, lowest_flips) after each walker's flips. A score is\n"
      "a number of false clauses, and the last two tell the least on the way.",
      "formula"_a, "assignments"_a, nb::kw_only(), "flips"_a = 1, "rule"_a = "probsat",
      "seed"_a = 0, "first_walker"_a = 0, "first_flip"_a = 0);
  def_op(module, "sat_scores", scores_of, "How many clauses each assignment leaves false.",
         "formula"_a, "assignments"_a, nb::kw_only());
  def_op(module, "sat_check", solved_of, "uint8 1 for each score that is 0.", "scores"_a,
         nb::kw_only());
  def_op(module, "sat_best", best_of,
         "(score, walker): the least score, and the first that has it.", "scores"_a, nb::kw_only());
  def_op(module, "sat_extract", extract,
         "0 or 1 for each variable of the walker that sat_best gave, or 255 if there is none such.",
         "assignments"_a, "variables"_a, "walker"_a, nb::kw_only());
}

}  // namespace myelin::python
