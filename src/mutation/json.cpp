#include <nlohmann/json.hpp>

#include "mutation/results.hpp"

namespace myelin::mutation {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json totals_of(const Score& score) {
  Json kills = Json::object();
  for (const Outcome outcome :
       {Outcome::WrongResult, Outcome::Fault, Outcome::TimeOut, Outcome::Budget}) {
    kills[std::string(to_string(outcome))] = score.count(outcome);
  }
  return {{"killed", score.killed},
          {"survived", score.survived()},
          {"waived", score.waived},
          {"total", score.total},
          {"kills", kills}};
}

Json by_name(const std::vector<NamedScore>& rows) {
  Json all = Json::object();
  for (const auto& [name, score] : rows) all[name] = totals_of(score);
  return all;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json identity_of(const Mutant& mutant) {
  return {{"id", mutant.id},
          {"file", mutant.file->name},
          {"line", mutant.line},
          {"operator", mutant.operator_name}};
}

}  // namespace

std::string json_of(const Results& results) {
  Json survivors = Json::array();
  Json mutants = Json::array();
  for (const Result& result : results.results) {
    Json& entry = mutants.emplace_back(identity_of(*result.mutant));
    entry["outcome"] = to_string(result.verdict.outcome);
    entry["case"] = or_null(result.verdict.killer);
    entry["detail"] = or_null(result.verdict.detail);
    if (result.verdict.killed()) continue;
    survivors.emplace_back(identity_of(*result.mutant))["waived"] = result.waiver.has_value();
  }
  Json stale = Json::array();
  for (const auto& [id, why] : results.stale_waivers) stale.push_back({{"id", id}, {"why", why}});

  Json all = totals_of(results.score());
  all["usual"] = results.usual;
  all["population"] = results.population;
  all["ops"] = by_name(results.by_op());
  all["families"] = by_name(results.by_family());
  all["survivors"] = std::move(survivors);
  all["stale_waivers"] = std::move(stale);
  all["mutants"] = std::move(mutants);
  return dump(all);
}

std::string json_of(const LinesReached& reach) {
  Json ops = Json::object();
  for (const auto& [op, files] : reach.files) ops[op]["files"] = files;
  Json unreached = Json::array();
  for (const CodeLine& line : reach.unreached) {
    unreached.push_back({{"file", line.file->name}, {"line", line.line}});
  }
  return dump({{"ops", ops}, {"unreached", unreached}, {"unrun_files", reach.unrun_files}});
}

}  // namespace myelin::mutation
