#include <fmt/format.h>

#include <myelin/verify/op_list.hpp>

#include "backends/select.hpp"
#include "cli/command.hpp"
#include "cli/json.hpp"

namespace myelin::cli {
namespace {

Json json_of(const Facts& facts) {
  Json families = Json::object();
  for (const auto& [name, state] : facts.families) families[name] = to_string(state);
  const auto& capability = facts.compute_capability;
  return {{"built_with_cuda", facts.built_with_cuda},
          {"runtime_started", facts.runtime_started},
          {"device_present", facts.device_present},
          {"compute_capability",
           capability ? Json(fmt::format("{}.{}", capability->major, capability->minor)) : Json()},
          {"kernels_compiled", facts.kernels_compiled},
          {"families", families}};
}

Json json_of(const Capabilities& found) {
  Json report = {{"version", version()},
                 {"backend", to_string(found.backend)},
                 {"device",
                  {{"name", found.device_name},
                   {"memory_bytes", found.memory_bytes},
                   {"processors", found.processors}}},
                 {"fallback", nullptr},
                 {"facts", found.facts ? json_of(*found.facts) : Json()},
                 {"ops", Json::array()}};
  if (const auto& fallback = found.fallback) {
    report["fallback"] = {{"reason", to_string(fallback->reason)},
                          {"backend", to_string(fallback->backend)},
                          {"detail", fallback->detail}};
  }
  const auto list = verify::OpList::built_in();
  for (const verify::Op& op : list.ops())
    report["ops"].push_back({{"name", op.name}, {"family", op.family}});
  return report;
}

void print_row(std::string_view name, std::string_view value) {
  std::cout << fmt::format("{:<20}{}\n", name, value);
}

void print_table(const Capabilities& found) {
  print_row("myelin", version());
  print_row("backend", to_string(found.backend));
  print_row("device", fmt::format("{}, {} {}, {:.1f} GiB", found.device_name, found.processors,
                                  found.backend == Backend::Cpu ? "threads" : "multiprocessors",
                                  static_cast<double>(found.memory_bytes) / (1 << 30)));
  if (found.fallback) {
    print_row("fallback",
              fmt::format("{}: {}", to_string(found.fallback->reason), found.fallback->detail));
  }
  if (!found.facts) return;
  const Facts& facts = *found.facts;
  const auto yes_or_no = [](bool fact) { return fact ? "yes" : "no"; };
  print_row("built with CUDA", yes_or_no(facts.built_with_cuda));
  print_row("runtime started", yes_or_no(facts.runtime_started));
  print_row("device present", yes_or_no(facts.device_present));
  if (const auto& capability = facts.compute_capability) {
    print_row("compute capability", fmt::format("{}.{}", capability->major, capability->minor));
  }
  for (const auto& [name, state] : facts.families) print_row(name + " kernels", to_string(state));
}

int info(const Common& common, bool list_kernels) {
  // The report itself gives the reason for a fallback, so there is no note.
  const Context context = common.named_backend() ? common.open_context() : Context();
  const auto kernels = list_kernels ? detail::kernel_names() : std::vector<detail::KernelName>();
  if (list_kernels && kernels.empty()) note("this build has no CUDA kernels");
  if (!common.json) {
    print_table(context.capabilities());
    for (const auto& kernel : kernels) print_row("kernel", kernel.family + " " + kernel.name);
    return Success;
  }
  Json report = json_of(context.capabilities());
  if (list_kernels) report["kernels"] = Json::array();
  for (const auto& kernel : kernels)
    report["kernels"].push_back({{"name", kernel.name}, {"family", kernel.family}});
  print(report);
  return Success;
}

}  // namespace

Command info_command() {
  const auto list_kernels = std::make_shared<bool>(false);
  return {"info",
          "Show the backend in use, and why",
          {{"--kernels", "List the CUDA kernels too", list_kernels.get()}},
          [list_kernels](const Common& common) { return info(common, *list_kernels); }};
}

}  // namespace myelin::cli
