// Which work a real device would be sure to have finished before which, as vector clocks.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/observer.hpp"

namespace myelin::sim::cudart {

using Clock = std::vector<std::uint64_t>;

void join(Clock& into, const Clock& other);

/// A launch, copy or fill.
struct Task {
  std::string name;
  /// Returns the error that the host sees when it next waits for this work.
  std::function<cudaError_t(const Work&)> run;
};

/// A sequence of work: a stream, or one branch of a graph.
struct Queue {
  enum class Kind { Legacy, Blocking, NonBlocking };

  Kind kind = Kind::NonBlocking;
  std::uint32_t index = 0;
  /// All that its next work waits for.
  Clock clock = {};
};

class Timeline {
 public:
  Queue open(Queue::Kind kind);
  void close(const Queue& queue);

  /// Makes the queue wait for what it must: the host, and the legacy default stream's rules.
  void catch_up(Queue& queue) const;
  /// Makes others wait for the queue, where the legacy default stream's rules say so.
  void publish(const Queue& queue);
  void run(Queue& queue, const Task& task);

  /// All work so far.
  const Clock& everything() const { return counts_; }
  /// The host knows that this work is done, so all later work is ordered after it.
  void finish(const Clock& clock) { join(host_, clock); }
  /// The same, and throws the first error of that work, once.
  void wait(const Clock& clock);

 private:
  struct Fault {
    std::uint32_t index;
    std::uint64_t number;
    cudaError_t code;
  };

  Clock counts_;
  Clock host_;
  Clock legacy_;
  Clock blocking_;
  std::vector<std::uint32_t> closed_;
  std::vector<Fault> faults_;
};

}  // namespace myelin::sim::cudart
