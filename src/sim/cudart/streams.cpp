#include "sim/cudart/streams.hpp"

#include <algorithm>

namespace myelin::sim::cudart {
namespace {

[[noreturn]] void spoil(Capture& capture, cudaError_t code) {
  capture.spoiled = true;
  throw Refusal{code};
}

}  // namespace

cudaStream_t Streams::create(unsigned flags) {
  require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
  return created_.add({timeline_.open(flags == cudaStreamDefault ? Queue::Kind::Blocking
                                                                 : Queue::Kind::NonBlocking)});
}

void Streams::destroy(cudaStream_t handle) {
  const Stream& stream = created_.at(handle);
  if (const auto capture = stream.capture) close_capture(capture);
  timeline_.close(stream.queue);
  created_.remove(handle);
}

Stream& Streams::at(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return legacy_;
  if (handle != cudaStreamPerThread) return created_.at(handle);
  const auto [entry, is_new] = per_thread_.try_emplace(std::this_thread::get_id());
  if (is_new) entry->second.queue = timeline_.open(Queue::Kind::Blocking);
  return entry->second;
}

Stream& Streams::usable(cudaStream_t handle) {
  Stream& stream = at(handle);
  require(!stream.capture || !stream.capture->spoiled, cudaErrorStreamCaptureInvalidated);
  if (Capture* const capture = capture_awaited_by(handle))
    spoil(*capture, cudaErrorStreamCaptureImplicit);
  return stream;
}

Capture* Streams::capture_awaited_by(cudaStream_t handle) {
  if (&at(handle) != &legacy_) return nullptr;
  const auto blocks = [](const Stream* each) { return each->queue.kind == Queue::Kind::Blocking; };
  for (const auto& capture : captures_) {
    if (std::ranges::any_of(capture->streams, blocks)) return capture.get();
  }
  return nullptr;
}

void Streams::submit(cudaStream_t handle, Task task) {
  Stream& stream = usable(handle);
  if (!stream.capture) return timeline_.run(stream.queue, task);
  auto& nodes = stream.capture->graph.nodes;
  nodes.push_back({std::move(task), stream.branch, stream.last});
  stream.last = {nodes.size() - 1};
}

void Streams::replay(cudaStream_t handle, const Graph& graph) {
  Stream& stream = usable(handle);
  if (stream.capture) spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
  graph.replay(timeline_, stream.queue);
}

void Streams::record(Event& event, cudaStream_t handle) {
  Stream& stream = usable(handle);
  timeline_.catch_up(stream.queue);
  timeline_.publish(stream.queue);
  event = {event.timed, std::chrono::steady_clock::now(), stream.queue.clock, stream.capture,
           stream.last};
}

void Streams::wait_for(const Event& event, cudaStream_t handle) {
  Stream& stream = usable(handle);
  if (!event.capture) {
    if (stream.capture && event.time) spoil(*stream.capture, cudaErrorStreamCaptureIsolation);
    join(stream.queue.clock, event.clock);
    return timeline_.publish(stream.queue);
  }
  Capture& capture = *event.capture;
  require(!capture.streams.empty());
  if (&stream == &legacy_) spoil(capture, cudaErrorStreamCaptureImplicit);
  if (!stream.capture) {
    stream = {stream.queue, event.capture, capture.graph.branches++};
    capture.streams.push_back(&stream);
  }
  if (stream.capture != event.capture) spoil(*stream.capture, cudaErrorStreamCaptureMerge);
  stream.last.insert(event.last.begin(), event.last.end());
}

void Streams::synchronize() {
  if (!captures_.empty()) spoil(*captures_.front(), cudaErrorStreamCaptureUnsupported);
  timeline_.wait(timeline_.everything());
}

void Streams::synchronize(cudaStream_t handle) {
  Stream& stream = usable(handle);
  if (stream.capture) spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
  forbid_in_capture();
  if (&stream == &legacy_) timeline_.catch_up(stream.queue);
  timeline_.wait(stream.queue.clock);
}

void Streams::synchronize(const Event& event) {
  if (event.capture) spoil(*event.capture, cudaErrorCapturedEvent);
  forbid_in_capture();
  timeline_.wait(event.clock);
}

void Streams::finish() { timeline_.finish(timeline_.everything()); }

void Streams::finish(cudaStream_t handle) {
  if (const Stream& stream = at(handle); !stream.capture) timeline_.finish(stream.queue.clock);
}

void Streams::begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  Stream& stream = at(handle);
  require(&stream != &legacy_, cudaErrorStreamCaptureUnsupported);
  require(!stream.capture, cudaErrorIllegalState);
  stream.capture = std::make_shared<Capture>(Capture{mode, std::this_thread::get_id(), {&stream}});
  captures_.push_back(stream.capture);
}

Graph Streams::end_capture(cudaStream_t handle) {
  const Stream& stream = at(handle);
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, cudaErrorIllegalState);
  if (stream.branch != 0) spoil(*capture, cudaErrorStreamCaptureUnmatched);
  const bool joined = capture->graph.ends_in(stream.last);
  close_capture(capture);
  require(!capture->spoiled, cudaErrorStreamCaptureInvalidated);
  require(joined, cudaErrorStreamCaptureUnjoined);
  return std::move(capture->graph);
}

void Streams::close_capture(const std::shared_ptr<Capture>& capture) {
  for (Stream* stream : capture->streams) *stream = {stream->queue};
  capture->streams.clear();
  std::erase(captures_, capture);
}

void Streams::forbid_in_capture() {
  if (thread_mode() == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : captures_) {
    const bool forbids = capture->thread == std::this_thread::get_id()
                             ? capture->mode != cudaStreamCaptureModeRelaxed
                             : capture->mode == cudaStreamCaptureModeGlobal &&
                                   thread_mode() == cudaStreamCaptureModeGlobal;
    if (forbids) spoil(*capture, cudaErrorStreamCaptureUnsupported);
  }
}

cudaStreamCaptureMode& Streams::thread_mode() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

}  // namespace myelin::sim::cudart
