#include "mutation/results.hpp"

#include <algorithm>

#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

/// A row for each value that the ops have of this member.
std::vector<NamedScore> grouped(const Results& all, std::string verify::Op::* key) {
  std::vector<NamedScore> rows;
  for (const verify::Op* op : all.ops) {
    if (std::ranges::find(rows, op->*key, &NamedScore::name) != rows.end()) continue;
    NamedScore& row = rows.emplace_back(NamedScore{op->*key});
    for (const Result& result : all.results) {
      if (std::ranges::find(result.ops, row.name, key) != result.ops.end()) row.score.add(result);
    }
  }
  return rows;
}

}  // namespace

void Score::add(const Result& result) {
  ++total;
  ++outcomes.at(static_cast<std::size_t>(result.verdict.outcome));
  if (result.verdict.killed()) ++killed;
  if (result.waiver) ++waived;
}

std::string Score::percent() const {
  if (total == 0) return "-";
  const std::size_t tenths = 1000 * killed / total;
  return concat(tenths / 10, '.', tenths % 10, '%');
}

Score Results::score() const {
  Score all;
  for (const Result& result : results) all.add(result);
  return all;
}

std::vector<NamedScore> Results::by_op() const { return grouped(*this, &verify::Op::name); }
std::vector<NamedScore> Results::by_family() const { return grouped(*this, &verify::Op::family); }

std::vector<NamedScore> Results::summary() const {
  std::vector<NamedScore> rows = by_op();
  for (const auto& [name, score] : by_family()) rows.push_back({"family " + name, score});
  rows.push_back({"all", score()});
  return rows;
}

std::string Results::conclusion() const {
  const Score all = score();
  return concat(usual ? "The usual test" : "The cases", " killed ", all.killed, " of ", all.total,
                " mutants", all.total != population ? concat(", chosen from ", population) : "",
                ": ", all.survived(), " survived, and ", all.waived, " of those are waived.");
}

}  // namespace myelin::mutation
