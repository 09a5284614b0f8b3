// When the backend is chosen, and which adapter.
#include "backends/select.hpp"
#include "runtime/webgpu.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using webgpu::AdapterKind;

/// On a machine with no CUDA, whose best adapter is of this kind.
Capabilities chosen(const ContextOptions& options, std::optional<AdapterKind> kind) {
  const auto open = [&](std::size_t /*index*/) {
    if (!kind) throw Error(Error::Kind::Unavailable, Reason::DeviceUnavailable, "none");
    return detail::Selection{
        nullptr, {.backend = Backend::WebGpu, .adapter = webgpu::Adapter{.kind = *kind}}};
  };
  return detail::select_backend(options, {}, open).capabilities;
}

TEST_CASE("a program that allows nothing never gets webgpu") {
  CHECK(chosen({}, AdapterKind::Discrete).backend == Backend::Cpu);
  CHECK_THROWS_AS(chosen({.policy = Policy::RequireGpu}, AdapterKind::Discrete), Error);
  const ContextOptions named{.backend = Backend::Cuda, .accuracy = Accuracy::WithinBounds};
  CHECK_THROWS_AS(chosen(named, AdapterKind::Discrete), Error);
}

TEST_CASE("one that allows the spec's bound gets any GPU, and the reason") {
  for (const Policy policy : {Policy::PreferGpu, Policy::RequireGpu}) {
    const Capabilities found =
        chosen({.policy = policy, .accuracy = Accuracy::WithinBounds}, AdapterKind::Integrated);
    CHECK(found.backend == Backend::WebGpu);
    CHECK(found.fallback.value_or(Fallback{}).backend == Backend::WebGpu);
    CHECK(found.fallback.value_or(Fallback{}).reason == Reason::CudaFeatureNotBuilt);
  }
}

TEST_CASE("software is no GPU") {
  for (const auto kind : {std::optional(AdapterKind::Software), std::optional<AdapterKind>()}) {
    CHECK(chosen({.accuracy = Accuracy::WithinBounds}, kind).backend == Backend::Cpu);
    CHECK_THROWS_AS(
        chosen({.policy = Policy::RequireGpu, .accuracy = Accuracy::WithinBounds}, kind), Error);
  }
}

TEST_CASE("discrete comes before integrated, and software last") {
  std::vector<webgpu::Adapter> found{{.name = "s", .kind = AdapterKind::Software},
                                     {.name = "i", .kind = AdapterKind::Integrated},
                                     {.name = "D", .kind = AdapterKind::Discrete},
                                     {.name = "o", .kind = AdapterKind::Other},
                                     {.name = "d", .kind = AdapterKind::Discrete}};
  webgpu::rank_adapters(found, std::identity());
  std::string order;
  for (const webgpu::Adapter& adapter : found) order += adapter.name;
  CHECK(order == "Ddios");
}

TEST_CASE("another backend's context is refused") {
  const Context cpu(Backend::Cpu);
  CHECK_THAT(test::error_of([&] { return webgpu::Kernel(cpu, ""); }).what(),
             test::mentions("the context has cpu"));
  CHECK_THROWS_AS(webgpu::dispatch_many(cpu, {}), Error);
}

}  // namespace
}  // namespace myelin
