// The simulator's counts and ptxas's resources, against the baseline of the base commit.
#include "budget/verdict.hpp"
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

using budget::Judgement;
using budget::Manifest;
using budget::Verdict;

constexpr const char* kRefresh = "myelin bench --backend sim --refresh";

std::optional<Manifest> manifest_of(const std::optional<std::string>& text,
                                    const std::string& name) {
  try {
    return text ? std::optional(budget::parse_manifest(*text)) : std::nullopt;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(name + ": " + error.what());
  }
}

struct Baselines {
  std::optional<Manifest> base;
  std::optional<Manifest> tree;
};

Baselines baselines_at(const Checkout& checkout, const std::string& path) {
  return {manifest_of(checkout.file_at_base(path), "the base's " + path),
          manifest_of(read_file(checkout.root() / path), path)};
}

void list_refreshes(const std::string& path, const Baselines& baselines,
                    std::vector<Refresh>& refreshes) {
  const std::string release = fs::path(path).stem();
  if (!baselines.base || !baselines.tree) {
    const auto size = [](const auto& side) {
      return side ? std::to_string(side->rows.size()) : "";
    };
    refreshes.push_back({release, "rows", size(baselines.base), size(baselines.tree)});
    return;
  }
  std::map<std::pair<std::string, std::string>, Refresh> figures;
  const auto enter = [&](const Manifest& manifest, std::string Refresh::* side) {
    for (const budget::Row& row : manifest.rows) {
      budget::Numbers numbers = row.counts;
      numbers.insert(row.input_dimensions.begin(), row.input_dimensions.end());
      for (const auto& [figure, value] : numbers)
        figures[{row.name, figure}].*side = std::to_string(value);
    }
  };
  enter(*baselines.base, &Refresh::before);
  enter(*baselines.tree, &Refresh::after);
  for (const auto& [key, each] : figures) {
    if (each.before != each.after)
      refreshes.push_back({release + " " + key.first, key.second, each.before, each.after});
  }
}

/// The rows that do not pass. `ops` are those that were measured; none stands for all.
std::vector<Judgement> objections(const Manifest& base, const Manifest& current, const Words& ops) {
  std::vector<Judgement> rows = budget::compare(base, current, {});
  std::erase_if(rows, [&](const Judgement& row) {
    return row.verdict == Verdict::Pass || (!ops.empty() && !row.op.empty() && !has(ops, row.op));
  });
  return rows;
}

void fail(Step& step, const std::string& summary, const std::vector<Judgement>& rows,
          const std::string& advice) {
  step.status = Status::Failed;
  step.summary = summary;
  for (const Judgement& row : rows)
    step.detail += row.name + ": " + std::string(to_string(row.verdict)) + ", " + row.detail + "\n";
  step.detail += advice;
}

void judge_counts(Session& session, const Manifest& measured, const Words& ops, Step& step) {
  const std::string path =
      std::string(kBaselineFolder) + "nvcc-" + budget::nvcc_release(measured) + ".json";
  const auto [base, tree] = baselines_at(session.checkout, path);
  if (!tree) throw std::invalid_argument("there is no " + path + "; make it with: " + kRefresh);

  // A baseline that is looser than the code would hide the next change's regression.
  if (session.changed.contains(path)) {
    std::vector<Judgement> stale = objections(*tree, measured, ops);
    if (stale.empty()) stale = objections(measured, *tree, ops);
    if (!stale.empty())
      return fail(step, path + " is not what this tree measures", stale, kRefresh);
  }
  step.summary = counted(measured.rows.size(), "row");
  if (!base) {
    step.summary += ", against the tree's own baseline: the base has none";
    if (const auto over = objections(*tree, measured, ops); !over.empty())
      fail(step, counted(over.size(), "row") + " over budget", over, kRefresh);
    return;
  }

  const bool refreshed = session.changed.contains(path);
  std::vector<Judgement> over = objections(*base, measured, ops);
  if (refreshed) std::erase_if(over, [](const auto& row) { return row.verdict == Verdict::New; });
  if (over.empty()) return;
  const Words reasons = session.checkout.trailers(kAcceptTrailer);
  if (refreshed && !reasons.empty()) {
    session.report.acceptances = reasons;
    step.summary += ", " + std::to_string(over.size()) + " over budget and accepted";
    return;
  }
  fail(step, counted(over.size(), "row") + " over budget", over,
       std::string("If this is meant, run `") + kRefresh + "` and commit with the trailer `" +
           kAcceptTrailer + ": REASON`.");
}

}  // namespace

Task count_budget_task(Session& session) {
  Words baselines;
  for (const std::string& path : session.changed) {
    if (path.starts_with(kBaselineFolder) && path.ends_with(".json")) baselines.push_back(path);
  }
  const Selection& selection = session.report.selection;
  const Words ops = baselines.empty() && !selection.whole_suite ? selection.ops : Words();
  const fs::path file = session.scratch / "counts.json";

  const auto read = [&session, baselines, ops, file](const Outcome&, Step& step) {
    for (const std::string& path : baselines)
      list_refreshes(path, baselines_at(session.checkout, path), session.report.refreshes);
    if (step.status != Status::Passed) return;
    const std::optional<Manifest> measured = manifest_of(read_file(file), file);
    if (!measured || measured->rows.empty()) throw std::invalid_argument("nothing was counted");
    judge_counts(session, *measured, ops, step);
  };
  return {"count budgets", session.myelin({"bench", "--backend", "sim", "-o", file}, ops), read};
}

}  // namespace myelin::gate
