#include "verify/cases/sat.hpp"

#include <algorithm>

#include <myelin/oracle/sat.hpp>
#include <myelin/sat.hpp>
#include <myelin/spec/sat.hpp>

#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {
namespace {

using Words = std::vector<std::uint32_t>;
using Scores = std::vector<std::int32_t>;

Parameter count(const char* name, const char* help, std::optional<Tensor> fallback = {}) {
  return {name, help, {Dtype::U64}, {0}, std::move(fallback)};
}
Parameter word(const char* name, const char* help, std::uint32_t fallback) {
  return {name, help, {Dtype::U32}, {0}, Tensor({}, Words{fallback})};
}
Parameter clauses_parameter() {
  return {"clauses", "literals as in DIMACS, with a 0 after each clause", {Dtype::I32}, {1}};
}
Parameter variables_parameter() { return count("variables", "how many there are"); }
Parameter assignments_parameter() {
  return {"assignments", "[walkers, ceil(variables / 32)], a bit a variable", {Dtype::U32}, {2}};
}
Parameter scores_parameter() { return {"scores", "[walkers]", {Dtype::I32}, {1}}; }
Parameter seed_parameter() { return count("seed", "the key of the draws", Tensor::scalar(0)); }
Parameter first_walker_parameter() {
  return count("first_walker", "the number of the first walker", Tensor::scalar(0));
}

Shape result_shape(const char* name, std::size_t rows, std::size_t columns) {
  if (rows > kMostResultElements / std::max<std::size_t>(columns, 1))
    reject(name, " would be ", rows, " x ", columns, ", but the limit is 2^30 elements");
  return {rows, columns};
}

std::size_t variables_of(const Values& in) {
  if (in.scalar("variables") > kMostSatVariables) reject("the limit is 2^24 variables");
  return in.scalar("variables");
}

/// The rows of `assignments`.
std::size_t walkers_of(const Values& in) {
  const std::size_t walkers = rows_of(in["assignments"]);
  require_shape(in, "assignments",
                result_shape("assignments", walkers, sat_words(variables_of(in))),
                "a word holds 32 variables");
  return walkers;
}

const Words& words_of(const Values& values, const char* name) {
  return values[name].values<std::uint32_t>();
}
const Scores& scores_of(const Values& values, const char* name) {
  return values[name].values<std::int32_t>();
}
SatWalkers numbered(const Values& in, std::size_t walkers) {
  return {walkers, in.scalar("seed"), in.scalar("first_walker")};
}

Shape start_shape(const Values& in) {
  return result_shape("assignments", in.scalar("walkers"), sat_words(variables_of(in)));
}

Op initialize_op() {
  Op op{"sat_initialize",
        "sat",
        "random assignments[walkers, words]",
        {variables_parameter(), count("walkers", "how many there are"), seed_parameter(),
         first_walker_parameter(), word("attempt", "which restart this is", 0)},
        draw_sat_initialize};
  op.oracle = [](const Values& in) {
    const Shape shape = start_shape(in);
    return Values{{{"assignments",
                    {shape, oracle::sat_initialize(variables_of(in), numbered(in, shape[0]),
                                                   words_of(in, "attempt")[0])}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto assignments = harness.output<std::uint32_t>("assignments", start_shape(in));
    harness.call([&] {
      sat_initialize(harness.stream(), variables_of(in), numbered(in, in.scalar("walkers")),
                     words_of(in, "attempt")[0], assignments);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_sat_initialize(variables_of(in), in.scalar("walkers"),
                                      words_of(out, "assignments"));
  };
  op.workloads = sat_initialize_workloads();
  return op;
}

SatFlips flips_of(const Values& in) {
  return {words_of(in, "flips")[0], in.scalar("first_flip"),
          in.word("rule") == "walksat" ? SatRule::WalkSat : SatRule::ProbSat};
}

void run_step(Harness& harness, const Values& in) {
  const SatWalkers walkers = numbered(in, walkers_of(in));
  const SatFlips flips = flips_of(in);
  const SatFormula formula(harness.context(), cnf_of(in));
  const Tensor& start = in["assignments"];
  const bool in_place = in.word("in_place") == "yes";
  const SatWalkViews to{in_place ? harness.state<std::uint32_t>("assignments", start)
                                 : harness.output<std::uint32_t>("assignments", start.shape()),
                        harness.output<std::int32_t>("scores", {walkers.count}),
                        harness.output<std::int32_t>("lowest_scores", {walkers.count}),
                        harness.output<std::uint32_t>("lowest_flips", {walkers.count})};
  const View<const std::uint32_t> from =
      in_place ? to.assignments : harness.input<std::uint32_t>("from", start);
  // Otherwise the stream allocates just what the call needs, and a read past that shows.
  if (walkers.count % 2 == 0) harness.workspace(sat_workspace_bytes(formula, walkers.count));
  harness.call([&] { sat_step(harness.stream(), formula, walkers, flips, from, to); });
  harness.stream().synchronize();
}

Op step_op() {
  Op op{"sat_step",
        "sat",
        "assignments and scores after so many flips, and the lowest score on the way",
        {clauses_parameter(),
         variables_parameter(),
         assignments_parameter(),
         word("flips", "how many each walker makes, unless it finds a model", 1),
         {.name = "rule", .help = "how a variable is chosen", .words = {"probsat", "walksat"}},
         seed_parameter(),
         first_walker_parameter(),
         count("first_flip", "the number of the first flip", Tensor::scalar(0)),
         {.name = "in_place", .help = "whether to overwrite the start", .words = {"no", "yes"}}},
        draw_sat_step};
  op.oracle = [](const Values& in) {
    const Shape each{walkers_of(in)};
    SatWalk walk = oracle::sat_step(cnf_of(in), numbered(in, each[0]), flips_of(in),
                                    words_of(in, "assignments"));
    return Values{{{"assignments", {in["assignments"].shape(), std::move(walk.assignments)}},
                   {"scores", {each, std::move(walk.scores)}},
                   {"lowest_scores", {each, std::move(walk.lowest_scores)}},
                   {"lowest_flips", {each, std::move(walk.lowest_flips)}}}};
  };
  op.run = run_step;
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_sat_step(cnf_of(in), walkers_of(in), flips_of(in),
                                words_of(in, "assignments"),
                                {words_of(out, "assignments"), scores_of(out, "scores"),
                                 scores_of(out, "lowest_scores"), words_of(out, "lowest_flips")});
  };
  op.workloads = sat_step_workloads();
  return op;
}

std::optional<Shape> flags_shape(const Values& in) {
  if (in.word("flags") == "no") return std::nullopt;
  return result_shape("flags", walkers_of(in), std::ranges::count(scores_of(in, "clauses"), 0));
}

Op scores_op() {
  Op op{
      "sat_scores",
      "sat",
      "scores[walkers], the false clauses of each assignment",
      {clauses_parameter(),
       variables_parameter(),
       assignments_parameter(),
       {.name = "flags", .help = "whether to say which clauses are true", .words = {"no", "yes"}}},
      draw_sat_scores};
  op.oracle = [](const Values& in) {
    const Cnf cnf = cnf_of(in);
    const std::size_t walkers = walkers_of(in);
    const std::optional<Shape> shape = flags_shape(in);
    const Words& rows = words_of(in, "assignments");
    Values out{{{"scores", {{walkers}, oracle::sat_scores(cnf, rows, walkers)}}}};
    if (shape) out.tensors.emplace("flags", Tensor(*shape, oracle::sat_flags(cnf, rows, walkers)));
    return out;
  };
  op.run = [](Harness& harness, const Values& in) {
    const std::size_t walkers = walkers_of(in);
    const SatFormula formula(harness.context(), cnf_of(in));
    const auto rows = harness.input<std::uint32_t>("assignments", in["assignments"]);
    const auto scores = harness.output<std::int32_t>("scores", {walkers});
    const std::optional<Shape> shape = flags_shape(in);
    const auto flags = shape ? harness.output<std::uint8_t>("flags", *shape) : View<std::uint8_t>();
    harness.call([&] { sat_scores(harness.stream(), formula, rows, walkers, scores, flags); });
    harness.stream().synchronize();
  };
  op.spec = [](const Values& in, const Values& out) {
    std::span<const std::uint8_t> flags;
    if (flags_shape(in)) flags = out["flags"].values<std::uint8_t>();
    return spec::check_sat_scores(cnf_of(in), words_of(in, "assignments"), scores_of(out, "scores"),
                                  flags);
  };
  op.workloads = sat_scores_workloads();
  return op;
}

Op check_op() {
  Op op{"sat_check",
        "sat",
        "solved[walkers], 1 for a score of 0",
        {scores_parameter()},
        draw_sat_check};
  op.oracle = [](const Values& in) {
    return Values{{{"solved", {in["scores"].shape(), oracle::sat_check(scores_of(in, "scores"))}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto scores = harness.input<std::int32_t>("scores", in["scores"]);
    const auto solved = harness.output<std::uint8_t>("solved", in["scores"].shape());
    harness.call([&] { sat_check(harness.stream(), scores, solved); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_sat_check(scores_of(in, "scores"), out["solved"].values<std::uint8_t>());
  };
  op.workloads = sat_score_list_workloads();
  return op;
}

Op best_op() {
  Op op{"sat_best",
        "sat",
        "the least score, and the first walker that has it",
        {scores_parameter()},
        draw_sat_best};
  op.oracle = [](const Values& in) {
    const SatBest best = oracle::sat_best(scores_of(in, "scores"));
    return Values{{{"score", {{}, Scores{best.score}}}, {"walker", {{}, Scores{best.walker}}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto scores = harness.input<std::int32_t>("scores", in["scores"]);
    const auto score = harness.output<std::int32_t>("score", {});
    const auto walker = harness.output<std::int32_t>("walker", {});
    harness.call([&] { sat_best(harness.stream(), scores, score, walker); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_sat_best(scores_of(in, "scores"),
                                {scores_of(out, "score")[0], scores_of(out, "walker")[0]});
  };
  op.workloads = sat_score_list_workloads();
  return op;
}

Op extract_op() {
  Op op{"sat_extract",
        "sat",
        "values[variables] of one walker, or 255 for each if there is no such walker",
        {assignments_parameter(), variables_parameter(), {"walker", "its row", {Dtype::I32}, {0}}},
        draw_sat_extract};
  op.oracle = [](const Values& in) {
    const std::size_t variables = variables_of(in);
    return Values{{{"values",
                    {{variables},
                     oracle::sat_extract(words_of(in, "assignments"), variables, walkers_of(in),
                                         scores_of(in, "walker")[0])}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const std::size_t walkers = walkers_of(in);
    const auto rows = harness.input<std::uint32_t>("assignments", in["assignments"]);
    const auto walker = harness.input<std::int32_t>("walker", in["walker"]);
    const auto values = harness.output<std::uint8_t>("values", {variables_of(in)});
    harness.call(
        [&] { sat_extract(harness.stream(), rows, values.size(), walkers, walker, values); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_sat_extract(words_of(in, "assignments"), variables_of(in), walkers_of(in),
                                   scores_of(in, "walker")[0],
                                   out["values"].values<std::uint8_t>());
  };
  op.workloads = sat_extract_workloads();
  return op;
}

}  // namespace

Cnf cnf_of(const Values& arguments) {
  return {variables_of(arguments), scores_of(arguments, "clauses")};
}

void add_sat_cases(OpList& list) {
  for (const auto make : {initialize_op, step_op, scores_op, check_op, best_op, extract_op})
    list.add(make());
}

}  // namespace myelin::verify
