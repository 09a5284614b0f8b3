// Linked with LeakSanitizer.
#include <thread>

#include <myelin/myelin.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the runtime's name.
extern "C" int __lsan_do_recoverable_leak_check();

/// NVIDIA's driver keeps 2 MB, however many contexts come and go.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the same.
extern "C" const char* __lsan_default_suppressions() { return "leak:libnvidia-"; }

namespace myelin {
namespace {

/// Leaves work queued, and drops the context before what was made from it.
bool use_and_drop(std::optional<Context> context) {
  const Context& on = context ? *context : context.emplace(test::open_backend());
  const webgpu::Kernel kernel(on, "@compute @workgroup_size(1) fn main() {}");
  const auto x = on.upload(std::vector<std::uint32_t>(5000, 1));
  auto y = on.allocate<std::uint32_t>(x.size());
  Recorder recorder(on, {.timestamps = true});
  inclusive_scan(recorder.stream(), x, y);
  CallChain chain = recorder.finish();
  Stream stream = on.create_stream();
  chain.replay(stream);
  const bool is_right = chain.step_times().size() == 1 && on.download(y).back() == x.size();
  webgpu::dispatch(stream, {kernel, {}, {}});
  context.reset();
  return is_right;
}

TEST_CASE("nothing leaks, whichever thread opens a context and whichever drops it") {
  CHECK(use_and_drop({}));
  for (std::optional<Context> given :
       {std::optional<Context>(), std::optional(test::open_backend())}) {
    bool is_right = false;
    std::thread([&] { is_right = use_and_drop(std::exchange(given, std::nullopt)); }).join();
    CHECK(is_right);
  }
  CHECK(__lsan_do_recoverable_leak_check() == 0);
}

}  // namespace
}  // namespace myelin
