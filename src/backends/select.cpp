#include "backends/select.hpp"

#include <dlfcn.h>

#include <cstring>

#include "backends/cpu/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"
#include "runtime/trace.hpp"

namespace myelin {
namespace detail {
namespace {

constexpr std::size_t kMostCpuThreads = 1024;
constexpr std::string_view kCudaModule = "cuda.so";
constexpr std::string_view kSimModule = "sim.so";
constexpr const char* kSimRuntime = "libmyelin_sim_runtime.so.0";

void* loaded_sim_runtime() { return dlopen(kSimRuntime, RTLD_NOW | RTLD_NOLOAD); }

/// Null, with the reason in `problem`, if the module cannot be used.
const Module* load_module(std::string_view file_name, std::string& problem) {
  // Never closed: a CUDA runtime cannot be unloaded safely.
  void* library = file_name == kSimModule ? loaded_sim_runtime() : nullptr;
  if (library == nullptr) library = dlopen(private_part(file_name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, kModuleEntry) : nullptr;
  if (entry == nullptr) {
    problem = concat("the module ", file_name, " did not load: ", dlerror());
    return nullptr;
  }
  const Module* module = reinterpret_cast<decltype(&myelin_backend_module)>(entry)();
  if (std::strcmp(module->version, version()) == 0) return module;
  problem =
      concat("the module ", file_name, " is of version ", module->version, ", not ", version());
  return nullptr;
}

Selection describe(std::shared_ptr<Device> device) {
  const DeviceInfo info = device->info();
  return {std::move(device), {info.backend, info.name, info.memory_bytes, info.processors}};
}

std::optional<Fallback> try_a_stream(Device& device) {
  void* stream = nullptr;
  if (const Status failure = device.create_stream(&stream)) {
    return Fallback{Reason::DriverRuntimeFailure, Backend::Cpu, sanitize_diagnostic(failure->text)};
  }
  device.destroy_stream(stream);
  return std::nullopt;
}

bool is_hardware(const Selection& selection) {
  const auto& adapter = selection.capabilities.adapter;
  return adapter && adapter->kind != webgpu::AdapterKind::Software;
}

/// A software adapter is passed over, since the cpu backend is faster and has every op.
std::optional<Selection> other_gpu(const ContextOptions& options,
                                   const std::function<Selection(std::size_t)>& open_portable) {
  if (options.backend || options.accuracy != Accuracy::WithinBounds) return std::nullopt;
  try {
    if (Selection selection = open_portable(options.device); is_hardware(selection))
      return selection;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Selection open_backend(const ContextOptions& options) {
  if (options.device < 0) refuse("the device ordinal ", options.device, " is negative");
  if (options.cpu_threads > kMostCpuThreads) {
    refuse("cpu_threads is ", options.cpu_threads, ", but the limit is ", kMostCpuThreads);
  }
  const Backend wanted = options.backend.value_or(Backend::Cuda);
  if (wanted == Backend::WebGpu) {
    Selection selection = open_webgpu(options.device);
    if (options.policy != Policy::RequireGpu || is_hardware(selection)) return selection;
    throw Error(Error::Kind::Unavailable, Reason::UnsupportedHardware,
                "RequireGpu rules out the software adapter " + selection.capabilities.device_name);
  }
  if (wanted != Backend::Cuda && options.policy == Policy::RequireGpu) {
    refuse("RequireGpu rules out the ", to_string(wanted), " backend");
  }
  if (wanted == Backend::Cpu) return describe(cpu::open_device(options.cpu_threads));
  const std::string_view module = wanted == Backend::Sim ? kSimModule : kCudaModule;
  return select_backend(options, MYELIN_HAS_CUDA ? probe_module(module, options.device) : Probe{});
}

}  // namespace

Probe probe_module(std::string_view file_name, int ordinal) {
  Probe probe;
  probe.facts.built_with_cuda = true;
  if (const Module* module = load_module(file_name, probe.facts.detail))
    module->probe(ordinal, probe);
  return probe;
}

std::filesystem::path sim_runtime_path() {
  return private_part(kSimModule).parent_path().parent_path() / kSimRuntime;
}

bool sim_runtime_is_loaded() { return loaded_sim_runtime() != nullptr; }

std::vector<KernelName> kernel_names() {
  std::string ignored;
  const Module* module = load_module(kCudaModule, ignored);
  return module != nullptr ? module->kernel_names() : std::vector<KernelName>{};
}

Selection select_backend(const ContextOptions& options, Probe probe,
                         const std::function<Selection(std::size_t)>& open_portable) {
  std::optional<Fallback> fallback = decide_fallback(probe.facts);
  if (!fallback) fallback = try_a_stream(*probe.device);
  const std::optional<Selection> portable =
      fallback ? other_gpu(options, open_portable) : std::nullopt;
  if (fallback && !portable && (options.policy == Policy::RequireGpu || options.backend)) {
    throw Error(
        Error::Kind::Unavailable, fallback->reason,
        concat("the ", to_string(options.backend.value_or(Backend::Cuda)),
               " backend is unavailable (", to_string(fallback->reason), "): ", fallback->detail));
  }
  Selection selection = portable ? *portable
                                 : describe(fallback ? cpu::open_device(options.cpu_threads)
                                                     : std::move(probe.device));
  if (fallback) fallback->backend = selection.capabilities.backend;
  probe.facts.detail = sanitize_diagnostic(probe.facts.detail);
  selection.capabilities.facts = std::move(probe.facts);
  selection.capabilities.fallback = std::move(fallback);
  return selection;
}

}  // namespace detail

Context::Context(const ContextOptions& options) {
  const detail::TraceRange range("open_context");
  detail::Selection selection = detail::open_backend(options);
  device_ = std::move(selection.device);
  capabilities_ = std::make_shared<const Capabilities>(std::move(selection.capabilities));
}

}  // namespace myelin
