#include <fmt/format.h>

#include <myelin/verify/op_list.hpp>
#include <myelin/webgpu.hpp>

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

Json json_of(const webgpu::Adapter& adapter) {
  const webgpu::Limits& limits = adapter.limits;
  return {{"name", adapter.name},
          {"driver", adapter.driver},
          {"api", adapter.api},
          {"kind", to_string(adapter.kind)},
          {"subgroups", adapter.subgroups},
          {"timestamps", adapter.timestamps},
          {"limits",
           {{"buffer_bytes", limits.buffer_bytes},
            {"storage_binding_bytes", limits.storage_binding_bytes},
            {"uniform_binding_bytes", limits.uniform_binding_bytes},
            {"storage_alignment", limits.storage_alignment},
            {"uniform_alignment", limits.uniform_alignment},
            {"storage_bindings", limits.storage_bindings},
            {"workgroup_bytes", limits.workgroup_bytes},
            {"workgroup_invocations", limits.workgroup_invocations},
            {"workgroups_per_dimension", limits.workgroups_per_dimension}}}};
}

struct Adapters {
  std::vector<webgpu::Adapter> list;
  std::string why_none = "there is no Vulkan, Metal or DX12 adapter";
};

Adapters find_adapters() {
  try {
    return {webgpu::adapters()};
  } catch (const Error& error) {
    return {{}, error.what()};
  }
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

void print_adapters(const Adapters& adapters) {
  if (adapters.list.empty()) print_row("webgpu adapters", "none: " + adapters.why_none);
  for (const webgpu::Adapter& adapter : adapters.list) {
    print_row(fmt::format("webgpu adapter {}", &adapter - adapters.list.data()),
              fmt::format("{}, {}, {}{}{}", adapter.name, to_string(adapter.kind), adapter.api,
                          adapter.subgroups ? ", subgroups" : "",
                          adapter.timestamps ? ", timestamps" : ""));
    const Json limits = json_of(adapter)["limits"];
    for (const auto& limit : limits.items())
      print_row("", fmt::format("{:<26}{}", limit.key(), limit.value().dump()));
  }
}

void print_table(const Capabilities& found) {
  print_row("myelin", version());
  print_row("backend", to_string(found.backend));
  print_row("device",
            found.adapter
                ? found.device_name
                : fmt::format("{}, {} {}, {:.1f} GiB", found.device_name, found.processors,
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
  // Drivers take a while to start, so a script that names another backend is spared them.
  const bool lists_adapters = common.named_backend().value_or(Backend::WebGpu) == Backend::WebGpu;
  const Adapters adapters = lists_adapters ? find_adapters() : Adapters();
  if (!common.json) {
    print_table(context.capabilities());
    if (lists_adapters) print_adapters(adapters);
    for (const auto& kernel : kernels) print_row("kernel", kernel.family + " " + kernel.name);
    return Success;
  }
  Json report = json_of(context.capabilities());
  report["adapters"] = lists_adapters ? Json::array() : Json();
  for (const webgpu::Adapter& adapter : adapters.list)
    report["adapters"].push_back(json_of(adapter));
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
