// What a mutation run found, and its three forms.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <myelin/verify/op_list.hpp>

#include "mutation/mutants.hpp"
#include "mutation/verdict.hpp"

namespace myelin::mutation {

struct Result {
  const Mutant* mutant = nullptr;
  Verdict verdict = {};
  /// The reason, for a survivor that is waived.
  std::optional<std::string> waiver = {};
  /// The chosen ops that launch a kernel with this mutant.
  std::vector<const verify::Op*> ops = {};
  /// For survivors, and for mutants that were asked for by id.
  std::vector<detail::PtxChange> changes = {};
};

struct StaleWaiver {
  std::string id;
  std::string why;
};

struct Score {
  std::size_t total = 0;
  std::size_t killed = 0;
  std::size_t waived = 0;
  /// By Outcome.
  std::array<std::size_t, kOutcomeNames.size()> outcomes = {};

  void add(const Result& result);
  /// With the waived ones.
  std::size_t survived() const { return total - killed; }
  std::size_t count(Outcome outcome) const {
    return outcomes.at(static_cast<std::size_t>(outcome));
  }
  /// Such as "93.4%", rounded down. "-" of no mutants.
  std::string percent() const;
};

struct NamedScore {
  std::string name;
  Score score = {};
};

struct Results {
  std::shared_ptr<const Catalog> catalog;
  std::vector<const verify::Op*> ops;
  bool usual = false;
  /// How many mutants there were to choose from, before sampling and sharding.
  std::size_t population = 0;
  std::vector<Result> results = {};
  std::vector<StaleWaiver> stale_waivers = {};

  Score score() const;
  std::vector<NamedScore> by_op() const;
  std::vector<NamedScore> by_family() const;
  /// The ops, the families, and all.
  std::vector<NamedScore> summary() const;
  /// One sentence with the totals.
  std::string conclusion() const;
};

/// With `in_full`, each mutant is shown with its PTX. Else only survivors are listed.
std::string table_of(const Results& results, bool in_full);
std::string json_of(const Results& results);
/// A page of annotated source that needs no other file.
std::string html_of(const Results& results);

struct LinesReached {
  std::shared_ptr<const Catalog> catalog;
  /// For each op, the names of the files whose lines its cases run.
  std::vector<std::pair<std::string, std::vector<std::string>>> files = {};
  /// How many lines have instructions: in those files, or for all ops in any file.
  std::size_t lines = 0;
  std::vector<CodeLine> unreached = {};
  /// The files with instructions of which these ops run none.
  std::set<std::string> unrun_files = {};
};

std::string table_of(const LinesReached& reach);
std::string json_of(const LinesReached& reach);

}  // namespace myelin::mutation
