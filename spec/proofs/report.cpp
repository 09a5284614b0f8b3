#include "proofs/report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/output_file.hpp"

namespace myelin::proofs {
namespace {

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::Proved:
      return "proved";
    case Verdict::Refuted:
      return "refuted";
    case Verdict::Vacuous:
      return "vacuous";
    case Verdict::Unknown:
      break;
  }
  return "unknown";
}

/// Small numbers are counts and large ones masks, more often than not.
std::string describe(const Fault& fault) {
  if (fault.constant < 1000) return fmt::format("{} for {}", fault.replacement, fault.constant);
  return fmt::format("{:#x} for {:#x}", fault.replacement, fault.constant);
}

std::string describe(const Attempt& attempt) {
  std::string text = name_of(attempt.verdict);
  if (!attempt.counter_example.empty()) text += " by";
  for (const auto& [name, value] : attempt.counter_example)
    text += fmt::format(" {}={}", name, value);
  return text;
}

nlohmann::ordered_json json_of(const Attempt& attempt) {
  nlohmann::ordered_json json = {{"verdict", name_of(attempt.verdict)}};
  for (const auto& [name, value] : attempt.counter_example) json["counter_example"][name] = value;
  return json;
}

std::size_t count_passed(std::span<const Outcome> outcomes) {
  return std::ranges::count_if(outcomes, &Outcome::passed);
}

void write_file(const std::filesystem::path& path, const std::string& title,
                const Attempt& attempt) {
  formats::write_text(path, "; " + title + "\n" + attempt.smt_lib);
}

}  // namespace

std::string as_table(std::span<const Outcome> outcomes) {
  std::size_t width = 0;
  for (const Outcome& outcome : outcomes) width = std::max(width, outcome.proof.name.size());
  std::string table;
  const auto add_row = [&](const std::string& name, const char* result, const std::string& text) {
    table += fmt::format("{:{}}  {:6}  {}\n", name, width, result, text);
  };
  for (const Outcome& outcome : outcomes) {
    const Proof& proof = outcome.proof;
    add_row(proof.name, outcome.passed() ? "proved" : "FAILED", proof.says);
    if (outcome.shipped.verdict != Verdict::Proved) add_row("", "", describe(outcome.shipped));
    add_row("", "", fmt::format("twin with {}: {}", describe(proof.twin), describe(outcome.twin)));
  }
  return table + fmt::format("{} of {} proved, with their twins refuted (Z3 {})\n",
                             count_passed(outcomes), outcomes.size(), Z3_get_full_version());
}

std::string as_json(std::span<const Outcome> outcomes) {
  auto proofs = nlohmann::ordered_json::array();
  for (const Outcome& outcome : outcomes) {
    const Proof& proof = outcome.proof;
    nlohmann::ordered_json json = {{"name", proof.name},
                                   {"family", proof.family},
                                   {"says", proof.says},
                                   {"passed", outcome.passed()}};
    json.update(json_of(outcome.shipped));
    json["twin"] = json_of(outcome.twin);
    json["twin"]["fault"] = describe(proof.twin);
    proofs.push_back(json);
  }
  const std::size_t passed = count_passed(outcomes);
  const nlohmann::ordered_json report = {{"z3", Z3_get_full_version()},
                                         {"passed", passed},
                                         {"failed", outcomes.size() - passed},
                                         {"proofs", proofs}};
  return report.dump(2) + "\n";
}

void emit(const Outcome& outcome, const std::filesystem::path& folder) {
  const Proof& proof = outcome.proof;
  write_file(folder / (proof.name + ".smt2"), proof.says, outcome.shipped);
  write_file(folder / (proof.name + ".twin.smt2"), "broken twin, with " + describe(proof.twin),
             outcome.twin);
}

}  // namespace myelin::proofs
