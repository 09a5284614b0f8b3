#include "cli/bench_facts.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "budget/ptxas_log.hpp"
#include "cli/bench_child.hpp"
#include "formats/error.hpp"
#include "formats/input_file.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"

namespace myelin::cli {
namespace {

using budget::Fact;
using budget::Facts;
using detail::concat;

/// One architecture, so that builds for different lists of cards share a baseline.
constexpr std::string_view kBudgetedArchitecture = "sm_90";

#ifdef NDEBUG
constexpr bool kHasAssertions = false;
#else
constexpr bool kHasAssertions = true;
#endif

Fact unless_empty(const std::string& text) { return text.empty() ? Fact() : Fact(text); }

/// Empty if the program is not there, or prints nothing.
std::string first_line_of(std::vector<std::string> words) {
  try {
    return LineChild(std::move(words), LineChild::Errors::Hidden).receive().value_or("");
  } catch (const std::system_error&) {
    return "";
  }
}

Fact cpu_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

Facts toolchain_facts() {
  utsname host{};
  uname(&host);
  return {{"library_version", std::string(version())},
          {"host_compiler", std::string(MYELIN_HOST_COMPILER)},
          {"nvcc", unless_empty(MYELIN_NVCC)},
          {"cuda_target", unless_empty(MYELIN_CUDA_TARGET)},
          {"opt_level", unless_empty(MYELIN_BUILD_TYPE)},
          {"flags", std::string(MYELIN_FLAGS)},
          {"debug_assertions", kHasAssertions},
          {"host_arch", unless_empty(host.machine)},
          {"host_os", concat(host.sysname, ' ', host.release)},
          {"cpu", cpu_model()}};
}

Facts device_facts(const Context& context) {
  const Capabilities& device = context.capabilities();
  Facts facts{{"name", device.device_name}, {"processors", std::uint64_t{device.processors}}};
  for (const char* name : {"uuid", "compute_capability", "sm_arch", "driver_version",
                           "runtime_version", "toolchain_version", "vram_total_mb"}) {
    facts[name] = {};
  }
  if (context.backend() == Backend::Cpu && cpu_model() != Fact()) facts["name"] = cpu_model();
  if (context.backend() == Backend::Cpu || context.backend() == Backend::Sim) return facts;

  for (const auto& [name, value] : detail::Access::device(context).identity()) facts[name] = value;
  if (context.backend() != Backend::Cuda) return facts;
  if (device.facts && device.facts->compute_capability) {
    const auto [major, minor] = *device.facts->compute_capability;
    facts["compute_capability"] = concat(major, '.', minor);
    facts["sm_arch"] = concat("sm_", major, minor);
  }
  facts["toolchain_version"] = unless_empty(MYELIN_NVCC);
  facts["vram_total_mb"] = std::uint64_t{device.memory_bytes >> 20};
  return facts;
}

/// The clocks that are configured: a reading of an idle card would say nothing.
Facts power_facts(const Fact& uuid) {
  std::istringstream fields;
  if (const auto* id = std::get_if<std::string>(&uuid)) {
    const std::string query =
        "persistence_mode,power.limit,clocks.applications.graphics,clocks.applications.memory";
    fields.str(first_line_of(
        {"nvidia-smi", "--id=" + *id, "--format=csv,noheader,nounits", "--query-gpu=" + query}));
  }
  std::string mode;
  std::getline(fields, mode, ',');
  Facts facts{{"persistence_mode",
               mode == "Enabled" || mode == "Disabled" ? Fact(mode == "Enabled") : Fact()}};
  for (const char* name : {"power_limit_w", "graphics_clock_mhz", "memory_clock_mhz"}) {
    std::string field;
    std::getline(fields, field, ',');
    const double value = std::strtod(field.c_str(), nullptr);
    facts[name] = value > 0 ? Fact(value) : Fact();
  }
  return facts;
}

Facts git_facts() {
  const auto git = [](std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "--no-optional-locks", "-C", MYELIN_BUILT_FROM});
    return first_line_of(std::move(words));
  };
  const std::string commit = git({"rev-parse", "--verify", "--quiet", "HEAD"});
  if (commit.empty()) return {{"commit", {}}, {"dirty", {}}};
  return {{"commit", commit}, {"dirty", !git({"status", "--porcelain"}).empty()}};
}

}  // namespace

budget::Manifest describe_build(const Context& context) {
  budget::Manifest manifest{std::string(to_string(context.backend())),
                            {{"toolchain", toolchain_facts()}, {"device", device_facts(context)}}};
  if (manifest.fact("toolchain", "nvcc") != Fact()) manifest.features = {"cuda", "sim"};
  return manifest;
}

void ask_tools(budget::Manifest& manifest) {
  manifest.facts["git"] = git_facts();
  manifest.facts["power_clock"] = power_facts(manifest.fact("device", "uuid"));
}

std::vector<budget::Row> kernel_resources() {
  const std::string path = detail::private_part("ptxas.log");
  try {
    return budget::parse_ptxas_log(formats::as_text(formats::InputFile(path).source().bytes),
                                   kBudgetedArchitecture);
  } catch (const std::invalid_argument& error) {
    throw formats::FormatError(path, error.what());
  }
}

budget::User current_user() {
  const passwd* entry = getpwuid(geteuid());
  const auto either = [](const char* first, const char* second) {
    return std::string(first != nullptr && *first != 0 ? first : second);
  };
  return {either(std::getenv("HOME"), entry != nullptr ? entry->pw_dir : ""),
          either(std::getenv("USER"), entry != nullptr ? entry->pw_name : "")};
}

}  // namespace myelin::cli
