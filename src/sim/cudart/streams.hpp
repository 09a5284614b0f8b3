// Streams, events and captures. Members throw a Refusal where the real runtime returns an error.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include "sim/cudart/graph.hpp"
#include "sim/cudart/handles.hpp"
#include "sim/cudart/timeline.hpp"

namespace myelin::sim::cudart {

struct Stream;

struct Capture {
  cudaStreamCaptureMode mode;
  std::thread::id thread;
  /// One for each branch. The first began the capture, and none is left when it has ended.
  std::vector<Stream*> streams;
  Graph graph = {};
  bool spoiled = false;
};

struct Stream {
  Queue queue;
  std::shared_ptr<Capture> capture = nullptr;
  std::size_t branch = 0;
  /// What the next captured work comes after.
  Graph::Nodes last = {};
};

struct Event {
  bool timed = true;
  std::optional<std::chrono::steady_clock::time_point> time = std::nullopt;
  Clock clock = {};
  std::shared_ptr<Capture> capture = nullptr;
  Graph::Nodes last = {};
};

class Streams {
 public:
  cudaStream_t create(unsigned flags);
  void destroy(cudaStream_t handle);
  Stream& at(cudaStream_t handle);

  /// Runs the task now, or adds it to the stream's capture.
  void submit(cudaStream_t handle, Task task);
  void replay(cudaStream_t handle, const Graph& graph);
  void record(Event& event, cudaStream_t handle);
  void wait_for(const Event& event, cudaStream_t handle);

  // The host waits. All but `finish` throw the error of a kernel that failed.
  void synchronize();
  void synchronize(cudaStream_t handle);
  void synchronize(const Event& event);
  void finish();
  void finish(cudaStream_t handle);

  void begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode);
  Graph end_capture(cudaStream_t handle);
  /// For the legacy stream, a capture of a blocking one, if there is any.
  Capture* capture_awaited_by(cudaStream_t handle);
  /// Refuses an allocation or a wait where a capture forbids it, and spoils that capture.
  void forbid_in_capture();
  /// The mode of cudaThreadExchangeStreamCaptureMode.
  static cudaStreamCaptureMode& thread_mode();

 private:
  /// The stream, if work may be added to it.
  Stream& usable(cudaStream_t handle);
  void close_capture(const std::shared_ptr<Capture>& capture);

  Timeline timeline_;
  Stream legacy_{timeline_.open(Queue::Kind::Legacy)};
  std::map<std::thread::id, Stream> per_thread_;
  Handles<cudaStream_t, Stream> created_;
  std::vector<std::shared_ptr<Capture>> captures_;
};

}  // namespace myelin::sim::cudart
