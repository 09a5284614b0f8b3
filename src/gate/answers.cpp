#include "gate/answers.hpp"

#include <nlohmann/json.hpp>

namespace myelin::gate {
namespace {

using Json = nlohmann::json;

template <class Reader>
auto read(const std::string& text, const Reader& reader) {
  try {
    return reader(Json::parse(text));
  } catch (const Json::exception& error) {
    throw std::invalid_argument(std::string("its answer cannot be read: ") + error.what());
  }
}

std::string text_at(const Json& object, const char* key) { return object.at(key); }

std::string place_of(const Json& object) {
  return text_at(object, "file") + ":" + object.at("line").dump();
}

}  // namespace

std::vector<OpFacts> read_ops(const std::string& json) {
  return read(json, [](const Json& answer) {
    std::vector<OpFacts> ops;
    for (const Json& op : answer.at("ops"))
      ops.push_back({text_at(op, "name"), text_at(op, "family")});
    return ops;
  });
}

Verified read_verified(const std::string& json) {
  return read(json, [](const Json& answer) {
    Verified verified{.skipped = answer.at("skipped")};
    for (const Json& result : answer.at("results")) {
      verified.cases += result.at("cases").get<std::size_t>();
      if (text_at(result, "status") == "failed")
        verified.failures.push_back(text_at(result, "report"));
    }
    return verified;
  });
}

Reach read_reach(const std::string& json) {
  return read(json, [](const Json& answer) {
    Reach reach;
    for (const auto& op : answer.at("ops").items())
      reach.files_by_op[op.key()] = op.value().at("files").get<Paths>();
    for (const Json& line : answer.at("unreached")) reach.unreached.push_back(place_of(line));
    reach.unrun_files = answer.at("unrun_files").get<Paths>();
    return reach;
  });
}

Mutants read_mutants(const std::string& json) {
  return read(json, [](const Json& answer) {
    Mutants mutants{answer.at("total"), answer.at("killed"), answer.at("waived")};
    for (const Json& survivor : answer.at("survivors")) {
      if (survivor.at("waived").get<bool>()) continue;
      mutants.survivors.push_back(place_of(survivor) + ": " + text_at(survivor, "operator") +
                                  " survives; myelin mutate --only " + text_at(survivor, "id"));
    }
    return mutants;
  });
}

std::vector<TimedRow> read_timed_rows(const std::string& json) {
  return read(json, [](const Json& answer) {
    std::vector<TimedRow> rows;
    for (const Json& row : answer.at("rows"))
      rows.push_back({text_at(row, "name"), text_at(row, "verdict"), text_at(row, "detail")});
    return rows;
  });
}

std::vector<Test> read_tests(const std::string& json) {
  return read(json, [](const Json& answer) {
    std::vector<Test> tests;
    for (const Json& entry : answer.at("tests")) {
      Test test{text_at(entry, "name")};
      for (const Json& property : entry.value("properties", Json::array())) {
        if (text_at(property, "name") == "LABELS") test.labels = property.at("value").get<Words>();
      }
      tests.push_back(std::move(test));
    }
    return tests;
  });
}

}  // namespace myelin::gate
