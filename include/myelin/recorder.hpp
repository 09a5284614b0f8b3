// Chains of calls that are checked once and then replayed. See docs/runtime.md.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <myelin/context.hpp>

namespace myelin {

namespace detail {
struct CallChainState;
}

struct RecorderOptions {
  /// Whether a replay reads the device's clock round each step, which slows it down.
  bool timestamps = false;
};

struct StepTime {
  /// The name of the call.
  std::string name;
  double microseconds = 0;
};

/// Calls that can be run again and again: on a GPU, as one CUDA graph. It owns the workspace that
/// they need, but not their arguments, which must outlive its replays. One thread at a time may use
/// it, and replays on different streams must not overlap in time.
class CallChain {
 public:
  CallChain(CallChain&&) noexcept;
  CallChain& operator=(CallChain&&) noexcept;
  ~CallChain();

  /// Queues the calls, on what their arguments hold by then. It neither allocates nor waits.
  void replay(Stream& stream);

  /// The steps of the latest replay, in order. Waits for it, and needs `timestamps`.
  std::vector<StepTime> step_times();

 private:
  friend class Recorder;

  explicit CallChain(std::unique_ptr<detail::CallChainState> state);
  detail::CallChainState& state() const;

  std::unique_ptr<detail::CallChainState> state_;
};

class Recorder {
 public:
  explicit Recorder(const Context& context, const RecorderOptions& options = {});

  /// A call of any family on this stream is checked and noted, but not run. One that is refused
  /// leaves no trace. Copies and waits are refused.
  Stream& stream() { return stream_; }

  /// The calls so far, which the recorder then forgets. This allocates.
  CallChain finish();

 private:
  RecorderOptions options_;
  Stream stream_;
};

}  // namespace myelin
