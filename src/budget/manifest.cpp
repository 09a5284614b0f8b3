#include "budget/manifest.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "budget/statistics.hpp"

namespace myelin::budget {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostBytes = std::size_t{16} << 20;
constexpr int kMostDepth = 16;
/// Over eleven days. Sums and squares of such times stay finite.
constexpr double kMostMicroseconds = 1e12;
constexpr std::array kSections{"device", "git", "power_clock", "run", "toolchain"};

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json encode(const Facts& facts, const User& user) {
  Json object = Json::object();
  for (const auto& [name, fact] : facts) {
    Json& value = object[name];
    if (const auto* flag = std::get_if<bool>(&fact)) value = *flag;
    if (const auto* whole = std::get_if<std::uint64_t>(&fact)) value = *whole;
    if (const auto* real = std::get_if<double>(&fact)) value = *real;
    if (const auto* text = std::get_if<std::string>(&fact))
      value = is_secret_key(name) ? std::string(kRedacted) : redact(*text, user);
  }
  return object;
}

Json encode(const Row& row, const User& user) {
  // Names come from source code, and must stay the same for a user who is called as an op is.
  const User nameless{user.home, ""};
  Json object{{"name", redact(row.name, nameless)}};
  if (!row.op.empty()) {
    object["op"] = redact(row.op, nameless);
    object["kernel_variant"] = redact(row.kernel_variant, nameless);
    object["input_dimensions"] = row.input_dimensions;
    object["seed"] = row.seed;
  }
  if (row.wrong) object["wrong"] = redact(*row.wrong, user);
  if (!row.counts.empty()) object["counts"] = row.counts;
  if (row.samples_us.empty()) return object;
  const Summary summary = summarize(row.samples_us);
  object.update({{"warmup", row.warmup},
                 {"samples", row.samples_us.size()},
                 {"samples_us", row.samples_us},
                 {"mean_us", summary.mean},
                 {"median_us", summary.median},
                 {"mad_us", summary.mad},
                 {"relative_dispersion", summary.dispersion},
                 {"min_us", summary.min},
                 {"max_us", summary.max},
                 {"p50_us", summary.p50},
                 {"p95_us", summary.p95},
                 {"p99_us", summary.p99}});
  return object;
}

/// A value, and its place for messages. An absent member is null.
struct Node {
  const Json& value;
  std::string place;

  [[noreturn]] void refuse(const std::string& problem) const {
    throw std::invalid_argument((place.empty() ? "the manifest" : place) + ' ' + problem);
  }
  bool is_given() const { return !value.is_null(); }

  Node operator[](const std::string& key) const {
    static const Json absent;
    if (!value.is_object()) refuse("must be an object");
    const auto found = value.find(key);
    return {found == value.end() ? absent : *found, place.empty() ? key : place + '.' + key};
  }
  std::vector<std::string> keys() const {
    if (is_given() && !value.is_object()) refuse("must be an object");
    std::vector<std::string> result;
    for (auto each = value.begin(); each != value.end(); ++each) result.push_back(each.key());
    return result;
  }
  template <class Visitor>
  void for_each(Visitor visitor) const {
    if (is_given() && !value.is_array()) refuse("must be a list");
    for (std::size_t i = 0; i < value.size(); ++i)
      visitor(Node{value[i], place + '[' + std::to_string(i) + ']'});
  }

  std::string text() const {
    if (!value.is_string()) refuse("must be a string");
    return value.get<std::string>();
  }
  std::uint64_t whole() const {
    if (!value.is_number_unsigned()) refuse("must be a whole number from 0 to 2^64 - 1");
    return value.get<std::uint64_t>();
  }
  double microseconds() const {
    if (!value.is_number() || value.get<double>() < 0 || value.get<double>() > kMostMicroseconds)
      refuse("must be a time from 0 to 1e12");
    return value.get<double>();
  }
  Numbers numbers() const {
    Numbers result;
    for (const std::string& key : keys()) result[key] = (*this)[key].whole();
    return result;
  }
  Fact fact() const {
    if (value.is_structured()) refuse("must be a single value");
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number_unsigned()) return whole();
    if (value.is_number()) return value.get<double>();
    return is_given() ? Fact(text()) : Fact();
  }
};

Json parse_json(std::string_view text) {
  if (text.size() > kMostBytes) throw std::invalid_argument("a manifest's limit is 16 MiB");
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > kMostDepth) throw std::invalid_argument("JSON nests too deep for a manifest");
      return true;
    });
  } catch (const Json::exception& error) {
    // Without the parser's error number and its copy of the input.
    constexpr std::size_t kLongest = 200;
    std::string reason = error.what();
    reason.erase(0, reason.find("] ") + 2);
    reason.resize(std::min({reason.size(), reason.find("; last read"), kLongest}));
    throw std::invalid_argument("not JSON: " + reason);
  }
}

/// Statistics are worked out from the samples again, so the stored ones are not read.
Row parse_row(const Node& node) {
  Row row{node["name"].text()};
  if (node["op"].is_given()) {
    row.op = node["op"].text();
    if (row.op.empty()) node["op"].refuse("must not be empty");
    row.kernel_variant = node["kernel_variant"].text();
    row.input_dimensions = node["input_dimensions"].numbers();
    row.seed = node["seed"].whole();
  }
  if (node["wrong"].is_given()) row.wrong = node["wrong"].text();
  row.counts = node["counts"].numbers();
  node["samples_us"].for_each(
      [&](const Node& sample) { row.samples_us.push_back(sample.microseconds()); });
  if (!row.samples_us.empty()) row.warmup = node["warmup"].whole();
  return row;
}

}  // namespace

Fact Manifest::fact(const std::string& section, const std::string& name) const {
  const auto found = facts.find(section);
  return found != facts.end() && found->second.contains(name) ? found->second.at(name) : Fact();
}

void keep_ops(Manifest& manifest, const std::vector<std::string>& ops) {
  std::erase_if(manifest.rows, [&](const Row& row) {
    return !ops.empty() && !row.op.empty() && std::ranges::find(ops, row.op) == ops.end();
  });
}

std::string encode_manifest(const Manifest& manifest, const User& user) {
  std::string rows;
  for (const Row& row : manifest.rows)
    rows += (rows.empty() ? "\n    " : ",\n    ") + dump(encode(row, user));
  std::map<std::string, std::string> members{{"backend", dump(manifest.backend)},
                                             {"cases", '[' + rows + "\n  ]"},
                                             {"schema_version", dump(kSchemaVersion)}};
  Json features = Json::array();
  for (const std::string& feature : manifest.features)
    features.push_back(redact(feature, {user.home, ""}));
  members["features"] = dump(features);
  for (const auto& [section, facts] : manifest.facts) members[section] = dump(encode(facts, user));

  std::string text;
  for (const auto& [key, value] : members)
    text.append(text.empty() ? "{\n  " : ",\n  ").append(dump(key)).append(": ").append(value);
  return text + "\n}\n";
}

Manifest parse_manifest(std::string_view text) {
  const Json json = parse_json(text);
  const Node root{json, ""};
  if (const std::uint64_t version = root["schema_version"].whole(); version != kSchemaVersion) {
    root["schema_version"].refuse("is " + std::to_string(version) + ", but this release reads " +
                                  std::to_string(kSchemaVersion));
  }
  Manifest manifest{root["backend"].text()};
  for (const char* section : kSections) {
    const Node facts = root[section];
    for (const std::string& name : facts.keys()) manifest.facts[section][name] = facts[name].fact();
  }
  root["features"].for_each([&](const Node& each) { manifest.features.push_back(each.text()); });
  if (!root["cases"].is_given()) root["cases"].refuse("must be a list");
  std::set<std::string> names;
  root["cases"].for_each([&](const Node& each) {
    manifest.rows.push_back(parse_row(each));
    if (!names.insert(manifest.rows.back().name).second)
      each["name"].refuse("is that of an earlier row");
  });
  return manifest;
}

}  // namespace myelin::budget
