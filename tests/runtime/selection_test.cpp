// The decision table and the policies, on given facts.
#include <functional>

#include "backends/select.hpp"
#include "runtime/errors.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::error_of;
using test::mentions;

Facts good_facts() {
  return {true, true, true, ComputeCapability{9, 0}, true, {{"ternary", FamilyState::Loaded}}, ""};
}

std::string reason_for(const Facts& facts, ComputeCapability floor = kComputeCapabilityFloor) {
  const auto fallback = decide_fallback(facts, floor);
  return fallback ? std::string(to_string(fallback->reason)) : "none";
}

/// A GPU that has no ops, and whose streams may fail to open.
class MockGpu final : public detail::Device {
 public:
  explicit MockGpu(detail::Status stream_status) : stream_status_(std::move(stream_status)) {}
  const detail::DeviceInfo& info() const override { return info_; }
  const detail::OpTable& ops() const override { return ops_; }
  detail::Status create_stream(void** /*stream*/) override { return stream_status_; }
  detail::Status allocate(std::size_t /*bytes*/, void** /*memory*/) override { return {}; }
  void release(void* /*memory*/) override {}
  void destroy_stream(void* /*stream*/) override {}
  detail::Status synchronize(void* /*stream*/) override { return {}; }
  bool is_capturing(void* /*stream*/) override { return false; }
  detail::Status upload(void* /*stream*/, const void* /*from*/, void* /*to*/,
                        std::size_t /*bytes*/) override {
    return {};
  }
  detail::Status download(void* /*stream*/, const void* /*from*/, void* /*to*/,
                          std::size_t /*bytes*/) override {
    return {};
  }

 private:
  detail::DeviceInfo info_{Backend::Cuda, "mock", 1, 1};
  detail::OpTable ops_;
  detail::Status stream_status_;
};

TEST_CASE("the first row of the decision table that matches gives the reason") {
  // From the last row up, so that each fault has all the later ones beside it.
  const std::pair<std::function<void(Facts&)>, std::string> rows[] = {
      {[](Facts&) {}, "none"},
      {[](Facts& f) { f.families["sat"] = FamilyState::Untried; },
       "kernel_specialization_unavailable"},
      {[](Facts& f) { f.families["sat"] = FamilyState::Failed; },
       "kernel_specialization_unavailable"},
      {[](Facts& f) { f.kernels_compiled = false; }, "cuda_feature_not_built"},
      {[](Facts& f) { f.compute_capability = ComputeCapability{7, 5}; }, "unsupported_hardware"},
      {[](Facts& f) { f.compute_capability.reset(); }, "driver_runtime_failure"},
      {[](Facts& f) { f.device_present = false; }, "device_unavailable"},
      {[](Facts& f) { f.runtime_started = false; }, "driver_runtime_failure"},
      {[](Facts& f) { f.built_with_cuda = false; }, "cuda_feature_not_built"}};
  Facts accumulated = good_facts();
  for (const auto& [spoil, reason] : rows) {
    Facts alone = good_facts();
    spoil(alone);
    spoil(accumulated);
    CHECK(reason_for(alone) == reason);
    CHECK(reason_for(accumulated) == reason);
  }
}

TEST_CASE("the floor itself is supported") {
  Facts facts = good_facts();
  facts.compute_capability = ComputeCapability{8, 0};
  CHECK(reason_for(facts) == "none");
  facts.compute_capability = ComputeCapability{8, 9};
  CHECK(reason_for(facts, {12, 0}) == "unsupported_hardware");
}

TEST_CASE("PreferGpu falls back and records why, and RequireGpu fails closed") {
  Facts facts = good_facts();
  facts.runtime_started = false;
  facts.detail = "load lib=/opt/a.so token=abc";

  const Capabilities found = detail::select_backend({}, {facts, nullptr}).capabilities;
  CHECK(found.backend == Backend::Cpu);
  const Fallback fallback = found.fallback.value_or(Fallback{});
  CHECK(fallback.reason == Reason::DriverRuntimeFailure);
  CHECK_THAT(fallback.detail, mentions("lib=<path> token=<redacted>"));
  CHECK(found.facts.value_or(Facts{}).detail == "load lib=<path> token=<redacted>");

  for (const ContextOptions& options :
       {ContextOptions{Policy::RequireGpu}, ContextOptions{.backend = Backend::Cuda}}) {
    const Error error = error_of([&] { detail::select_backend(options, {facts, nullptr}); });
    CHECK(error.kind() == Error::Kind::Unavailable);
    CHECK(error.reason() == Reason::DriverRuntimeFailure);
    CHECK_THAT(error.what(), !mentions("abc") && !mentions("/opt"));
  }
}

TEST_CASE("good facts give the GPU, unless its stream fails to open") {
  const auto select = [](detail::Status status) {
    return detail::select_backend({}, {good_facts(), std::make_shared<MockGpu>(std::move(status))})
        .capabilities;
  };
  CHECK(select({}).backend == Backend::Cuda);
  CHECK_FALSE(select({}).fallback);

  const Capabilities found = select(detail::Failure{Error::Kind::Driver, "no stream"});
  CHECK(found.backend == Backend::Cpu);
  CHECK(found.fallback.value_or(Fallback{}).reason == Reason::DriverRuntimeFailure);
  CHECK(reason_for(found.facts.value_or(Facts{})) == "none");
}

TEST_CASE("a module that does not load is a fact, not a crash") {
  const Facts facts = detail::probe_module("absent.so", 0).facts;
  CHECK(reason_for(facts) == "driver_runtime_failure");
  CHECK_THAT(facts.detail, mentions("absent.so did not load"));
}

TEST_CASE("each kind of failure has its reason code, or none") {
  const auto reason_of = [](Error::Kind kind) {
    const auto reason = error_of([&] { detail::check(detail::Failure{kind, ""}); }).reason();
    return reason ? std::string(to_string(*reason)) : "none";
  };
  CHECK(reason_of(Error::Kind::InvalidInput) == "invalid_input");
  CHECK(reason_of(Error::Kind::Unavailable) == "kernel_specialization_unavailable");
  CHECK(reason_of(Error::Kind::Driver) == "driver_runtime_failure");
  CHECK(reason_of(Error::Kind::OutOfMemory) == "none");
  CHECK(reason_of(Error::Kind::Launch) == "none");
}

TEST_CASE("options that make no sense are refused") {
  for (const ContextOptions& options :
       {ContextOptions{Policy::RequireGpu, Backend::Cpu}, ContextOptions{.device = -1},
        ContextOptions{.cpu_threads = 1025}}) {
    CHECK(error_of([&] { return Context(options); }).reason() == Reason::InvalidInput);
  }
  const Context absent_card({.device = 1000, .cpu_threads = 3});
  CHECK(absent_card.capabilities().fallback);
  CHECK(absent_card.capabilities().processors == 3);
}

}  // namespace
}  // namespace myelin
