// Redaction, manifests and ptxas's log.
#include "budget/manifest.hpp"
#include "budget/ptxas_log.hpp"
#include "support/catch.hpp"

namespace myelin::budget {
namespace {

using test::mentions;

std::string as_ann(const std::string& text) { return redact(text, {"/home/ann", "ann"}); }

Manifest example() {
  return {"cuda",
          {{"device", {{"name", std::string("H100")}, {"uuid", {}}, {"sms", std::uint64_t{132}}}},
           {"git", {{"dirty", true}}},
           {"power_clock", {{"power_limit_w", 699.5}}}},
          {"cuda"},
          {{"a", "op", "automatic", {{"tokens", 4}}, 1, 3, {1.5, 0.1}},
           {.name = "b", .counts = {{"registers", 32}}},
           {.name = "c \"\n", .wrong = "y differs"}}};
}

std::string with_cases(const std::string& cases) {
  return R"({"schema_version": 1, "backend": "cpu", "cases": )" + cases + "}";
}

std::string report(const std::string& symbol, const std::string& architecture,
                   const std::string& used) {
  return "ptxas info    : Compiling entry function '" + symbol + "' for '" + architecture + "'\n" +
         "ptxas info    : Function properties for " + symbol + "\n" +
         "    16 bytes stack frame, 8 bytes spill stores, 4 bytes spill loads\n" +
         "ptxas info    : Function properties for _Z6helperv\n" +
         "    99 bytes stack frame, 99 bytes spill stores, 99 bytes spill loads\n" +
         "ptxas info    : Used " + used + "\n";
}

TEST_CASE("the home folder and the user's name are redacted where they stand alone") {
  CHECK(as_ann("/home/ann/x") == "$HOME/x");
  CHECK(as_ann("open(/home/ann) -I/home/ann/include, in /home/ann.") ==
        "open($HOME) -I$HOME/include, in $HOME.");
  CHECK(as_ann("/srv/ann/x") == "/srv/$USER/x");
  CHECK(as_ann("/mnt/home/ann") == "/mnt/home/$USER");
  CHECK(as_ann("ann@host:ann") == "$USER@host:$USER");
  for (const char* text : {"planner", "task-1", "/home/anna", "/home/ann.old", "a\\b", ""})
    CHECK(as_ann(text) == text);
  CHECK(redact("/usr/lib", {"/", ""}) == "/usr/lib");
  CHECK(redact("/home/ann/x", {"/home/ann/", ""}) == "$HOME/x");
  CHECK(redact("C:\\Users\\ann\\x", {"C:\\Users\\ann", "ann"}) == "$HOME/x");
}

TEST_CASE("tokens are redacted from their least length on") {
  const std::map<std::string, std::size_t> kinds{{"ghp_", 36},        {"gho_", 36}, {"ghu_", 36},
                                                 {"ghs_", 36},        {"ghr_", 36}, {"sk-", 20},
                                                 {"github_pat_", 40}, {"AKIA", 16}, {"ASIA", 16}};
  for (const auto& [prefix, length] : kinds) {
    const std::string token = prefix + std::string(length, 'X');
    CHECK(as_ann("k=" + token + ".") == "k=$REDACTED.");
    for (const std::string& near : {token.substr(0, token.size() - 1), "ta" + token})
      CHECK(as_ann(near) == near);
  }
  CHECK_THAT(as_ann("AKIA" + std::string(17, 'X')), mentions("AKIA"));
}

TEST_CASE("a manifest's strings are redacted, and its numbers are not") {
  Manifest manifest = example();
  manifest.facts["run"] = {{"My_Api_Key", std::string("plain")},
                           {"tokens", std::uint64_t{7}},
                           {"flags", std::string("-I/home/ann/x")}};
  manifest.rows[2].wrong = "/srv/op/x";
  const Manifest read = parse_manifest(encode_manifest(manifest, {"/home/ann", "op"}));
  CHECK(read.fact("run", "My_Api_Key") == Fact(std::string("$REDACTED")));
  CHECK(read.fact("run", "tokens") == Fact(std::uint64_t{7}));
  CHECK(read.fact("run", "flags") == Fact(std::string("-I$HOME/x")));
  CHECK(read.rows[2].wrong == "/srv/$USER/x");
  CHECK(read.rows[0] == manifest.rows[0]);
}

TEST_CASE("a manifest reads back as it was written") {
  const std::string text = encode_manifest(example(), {});
  CHECK(parse_manifest(text) == example());
  CHECK(parse_manifest("\xEF\xBB\xBF" + text + "\r\n") == example());
}

TEST_CASE("a bad manifest is refused with its place") {
  const std::map<std::string, std::string> faults{
      {"{", "not JSON"},
      {"[]", "the manifest must be an object"},
      {std::string(100, '['), "nests too deep"},
      {R"({"schema_version": 2})", "schema_version is 2, but this release reads 1"},
      {with_cases("null"), "cases must be a list"},
      {with_cases(R"([{"name": "a"}, {"name": "a"}])"), "cases[1].name is that of an earlier row"},
      {with_cases(R"([{"name": "a", "samples_us": [1, -1]}])"), "cases[0].samples_us[1] must be"},
      {with_cases(R"([{"name": "a", "samples_us": [1e999]}])"), "not JSON"},
      {with_cases(R"([{"name": "a", "counts": {"n": 1.5}}])"), "cases[0].counts.n must be"}};
  for (const auto& fault : faults)
    CHECK_THROWS_WITH(parse_manifest(fault.first), mentions(fault.second));
}

TEST_CASE("ptxas's log gives each kernel's own resources, for one architecture") {
  const std::string log =
      "source: f/a.cu\n" + report("plain", "sm_80", "1 registers") +
      report("plain", "sm_90", "40 registers, used 1 barriers, 512 bytes smem") +
      report("plain", "sm_90a", "2 registers");
  const Row row{
      .name = "f/a.cu plain",
      .counts = {
          {"registers", 40}, {"shared_bytes", 512}, {"spill_bytes", 12}, {"stack_bytes", 16}}};
  CHECK(parse_ptxas_log(log, "sm_90") == std::vector{row});
  CHECK(parse_ptxas_log(log, "sm_100").empty());
}

TEST_CASE("a kernel's name holds no hash of its folder, and tells overloads apart") {
  const auto name_with = [](const std::string& hash) {
    const std::string symbol =
        "_ZN6myelin2cu40_GLOBAL__N__" + hash + "_8_chain_cu_ccb80e7e1kIfEEvT_";
    return parse_ptxas_log(report(symbol, "sm_90", "8 registers"), "sm_90").at(0).name;
  };
  CHECK(name_with("71682a0c") == "k<float>");
  CHECK(name_with("00000000") == "k<float>");
  const std::vector<Row> overloads = parse_ptxas_log(
      report("_Z1ki", "sm_90", "8 registers") + report("_Z1kf", "sm_90", "8 registers"), "sm_90");
  CHECK(overloads.at(0).name == "k(float)");
  CHECK(overloads.at(1).name == "k(int)");
}

TEST_CASE("a damaged log is refused") {
  const std::string whole = report("k", "sm_90", "8 registers");
  CHECK_THROWS_WITH(parse_ptxas_log(whole.substr(0, whole.rfind("ptxas")), "sm_90"),
                    mentions("no count of registers"));
  CHECK_THROWS_WITH(parse_ptxas_log(report("k", "sm_90", "many registers"), "sm_90"),
                    mentions("line 6: expected a number of registers"));
  CHECK_THROWS_WITH(parse_ptxas_log(whole + whole, "sm_90"), mentions("two reports of k"));
}

}  // namespace
}  // namespace myelin::budget
