#include "sim/cudart/timeline.hpp"

#include <algorithm>

#include "sim/cudart/errors.hpp"

namespace myelin::sim::cudart {
namespace {

bool covers(const Clock& clock, std::uint32_t index, std::uint64_t number) {
  return number <= (index < clock.size() ? clock[index] : 0);
}

}  // namespace

void join(Clock& into, const Clock& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

Queue Timeline::open(Queue::Kind kind) {
  const auto finished = std::ranges::find_if(
      closed_, [&](std::uint32_t index) { return covers(host_, index, counts_[index]); });
  if (finished == closed_.end()) {
    counts_.push_back(0);
    return {kind, static_cast<std::uint32_t>(counts_.size() - 1)};
  }
  const std::uint32_t index = *finished;
  closed_.erase(finished);
  return {kind, index};
}

void Timeline::close(const Queue& queue) { closed_.push_back(queue.index); }

void Timeline::catch_up(Queue& queue) const {
  join(queue.clock, host_);
  if (queue.kind == Queue::Kind::Legacy) join(queue.clock, blocking_);
  if (queue.kind == Queue::Kind::Blocking) join(queue.clock, legacy_);
}

void Timeline::publish(const Queue& queue) {
  if (queue.kind == Queue::Kind::Legacy) join(legacy_, queue.clock);
  if (queue.kind == Queue::Kind::Blocking) join(blocking_, queue.clock);
}

void Timeline::run(Queue& queue, const Task& task) {
  catch_up(queue);
  queue.clock.resize(counts_.size());
  const std::uint64_t number = queue.clock[queue.index] = ++counts_[queue.index];
  publish(queue);
  const cudaError_t code = task.run({task.name, queue.index, queue.clock});
  if (code != cudaSuccess) faults_.push_back({queue.index, number, code});
}

void Timeline::wait(const Clock& clock) {
  finish(clock);
  const auto is_due = [&](const Fault& fault) { return covers(clock, fault.index, fault.number); };
  const auto first = std::ranges::find_if(faults_, is_due);
  if (first == faults_.end()) return;
  const cudaError_t code = first->code;
  std::erase_if(faults_, is_due);
  throw Refusal{code};
}

}  // namespace myelin::sim::cudart
