#include <myelin/recorder.hpp>

#include <algorithm>
#include <chrono>

#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/trace.hpp"

namespace myelin {
namespace detail {

struct CallChainState {
  std::shared_ptr<Device> device;
  Allocation workspace = {};
  std::vector<const char*> names = {};
  std::unique_ptr<Chain> chain = nullptr;
  bool timed = false;
  bool replayed = false;
};

namespace {

/// For a device whose steps are done when they return.
class HostChain final : public Chain {
 public:
  explicit HostChain(std::vector<Step> steps) : steps_(std::move(steps)), times_(steps_.size()) {}

  Status replay(void* stream) override {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      if (Status failure = steps_[i](stream)) return failure;
      times_[i] = std::chrono::steady_clock::now() - start;
    }
    return {};
  }

  Status read_times(std::span<double> microseconds) override {
    std::ranges::transform(times_, microseconds.begin(), [](auto time) { return time.count(); });
    return {};
  }

 private:
  std::vector<Step> steps_;
  std::vector<std::chrono::duration<double, std::micro>> times_;
};

Step step_of(const NotedCall& noted, Device& device, std::byte* own_workspace) {
  Call call = noted.call;
  if (noted.workspace_bytes != 0) call.workspace = own_workspace;
  return [noted, call, &device](void* stream) mutable {
    call.stream = stream;
    Status failure = noted.entry->run(device, call, noted.op.get());
    if (failure) failure->text = concat(noted.name, ": ", failure->text);
    return failure;
  };
}

}  // namespace
}  // namespace detail

using detail::Access;

Recorder::Recorder(const Context& context, const RecorderOptions& options)
    : options_(options), stream_(context.wrap_stream(nullptr)) {
  Access::state(stream_).noted.emplace();
}

CallChain Recorder::finish() {
  const detail::TraceRange range("finish_chain");
  detail::StreamState& stream = Access::state(stream_);
  if (!stream.noted) detail::refuse("finish: the recorder's stream was replaced");
  std::size_t bytes = 0;
  for (const detail::NotedCall& noted : *stream.noted)
    bytes = std::max(bytes, noted.workspace_bytes);

  auto state = std::make_unique<detail::CallChainState>(detail::CallChainState{stream.device});
  state->workspace = allocate_on(stream.device, bytes);
  state->timed = options_.timestamps;
  std::vector<detail::Step> steps;
  for (const detail::NotedCall& noted : *stream.noted) {
    state->names.push_back(noted.name);
    steps.push_back(detail::step_of(noted, *stream.device,
                                    static_cast<std::byte*>(state->workspace.memory.get())));
  }
  detail::check(stream.device->make_chain(steps, state->timed, state->chain));
  if (!state->chain) state->chain = std::make_unique<detail::HostChain>(std::move(steps));
  stream.noted->clear();
  return CallChain(std::move(state));
}

CallChain::CallChain(std::unique_ptr<detail::CallChainState> state) : state_(std::move(state)) {}
CallChain::CallChain(CallChain&&) noexcept = default;
CallChain& CallChain::operator=(CallChain&&) noexcept = default;
CallChain::~CallChain() = default;

detail::CallChainState& CallChain::state() const {
  if (!state_) detail::refuse("the chain was moved from");
  return *state_;
}

void CallChain::replay(Stream& stream) {
  const detail::TraceRange range("replay");
  detail::CallChainState& self = state();
  const detail::StreamState& on = Access::state(stream);
  if (on.device != self.device) detail::refuse("replay: the stream is another context's");
  if (on.is_capturing()) detail::refuse("replay: the stream is being recorded or captured");
  detail::check(self.chain->replay(on.handle));
  self.replayed = true;
}

std::vector<StepTime> CallChain::step_times() {
  const detail::CallChainState& self = state();
  if (!self.timed) detail::refuse("step_times: the recorder was not asked for timestamps");
  if (!self.replayed) detail::refuse("step_times: there has been no replay");
  std::vector<double> microseconds(self.names.size());
  detail::check(self.chain->read_times(microseconds));
  std::vector<StepTime> times(microseconds.size());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = {self.names[i], microseconds[i]};
  return times;
}

}  // namespace myelin
