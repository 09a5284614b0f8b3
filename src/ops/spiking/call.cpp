#include "ops/spiking/call.hpp"

namespace myelin::detail {

void require_index(const char* op, const char* name, std::size_t count) {
  if (count > kMostSpikingIndex)
    refuse(op, ": ", name, " is ", count, ", but the limit is 2^31 - 1");
}

std::size_t SpikingCall::rows(const RunShape& shape) const {
  const std::size_t count = element_count(op_, "ticks x batch", shape.ticks, shape.batch);
  element_count(op_, "batch x neurons", shape.batch, shape.neurons);
  element_count(op_, "the run", count, shape.neurons);
  return count;
}

ops::Synapses SpikingCall::synapses(const Synapses& synapses) const {
  const Device* const owner = SynapsesAccess::owner(synapses);
  if (owner == nullptr) refuse(op_, ": the synapses were moved from");
  if (owner != call_.device().get()) refuse(op_, ": the synapses are another context's");
  return SynapsesAccess::on_device(synapses);
}

void* SpikingCall::allocate(std::size_t bytes) {
  return mirrors_.emplace_back(allocate_on(call_.device(), bytes)).memory.get();
}

void* SpikingCall::mirror(const Argument& host, bool is_read) {
  call_.check({host});
  arguments_.push_back(host);
  const std::size_t bytes = host.needed * host.element_bytes;
  if (bytes == 0) return nullptr;
  const View<std::byte> copy(static_cast<std::byte*>(allocate(bytes)), bytes);
  // Only an array that came without const is written.
  const std::span original(static_cast<std::byte*>(const_cast<void*>(host.data)), bytes);
  if (is_read && own_stream_) own_stream_->upload(original, copy);
  if (host.written) read_backs_.emplace_back([=, this] { own_stream_->download(copy, original); });
  return copy.data();
}

void SpikingCall::read_back() {
  if (!own_stream_) return;
  // A failed op leaves the caller's state as it was.
  own_stream_->synchronize();
  for (const auto& queue : read_backs_) queue();
  own_stream_->synchronize();
}

}  // namespace myelin::detail
