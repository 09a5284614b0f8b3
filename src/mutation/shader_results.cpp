#include <algorithm>

#include <nlohmann/json.hpp>

#include "mutation/shader_campaign.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {

std::size_t ShaderResults::killed() const {
  return std::ranges::count_if(results, [](const Result& each) { return each.verdict.killed(); });
}

std::size_t ShaderResults::waived() const {
  return std::ranges::count_if(
      results, [](const Result& each) { return each.is_waived && !each.verdict.killed(); });
}

std::string ShaderResults::table() const {
  std::string text;
  for (const auto& [mutant, verdict, is_waived] : results) {
    if (verdict.killed() || is_waived) continue;
    text += concat(mutant.file, ':', mutant.line, ": ", trimmed(mutant.text), "\n  ",
                   to_string(verdict.outcome), "  ", mutant.id, '\n');
  }
  text += concat("The cases killed ", killed(), " of ", results.size(),
                 " mutants: ", results.size() - killed(), " survived, and ", waived(),
                 " of those are waived.\n");
  return invalid == 0 ? text : concat(text, invalid, " more did not compile.\n");
}

std::string ShaderResults::json() const {
  using Json = nlohmann::ordered_json;
  Json survivors = Json::array();
  Json mutants = Json::array();
  for (const auto& [mutant, verdict, is_waived] : results) {
    const Json identity{{"id", mutant.id},
                        {"file", mutant.file},
                        {"line", mutant.line},
                        {"operator", mutant.operator_name}};
    Json& entry = mutants.emplace_back(identity);
    entry["text"] = mutant.text;
    entry["outcome"] = to_string(verdict.outcome);
    entry["case"] = verdict.killer.empty() ? Json() : Json(verdict.killer);
    entry["detail"] = verdict.detail.empty() ? Json() : Json(verdict.detail);
    if (!verdict.killed()) survivors.emplace_back(identity)["waived"] = is_waived;
  }
  const Json all{{"killed", killed()},     {"survived", results.size() - killed()},
                 {"waived", waived()},     {"total", results.size()},
                 {"invalid", invalid},     {"population", population},
                 {"survivors", survivors}, {"mutants", mutants}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace myelin::mutation
