#pragma once

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace myelin::cpu {

/// Shares loops among threads. The calling thread takes part, and works alone while the pool is
/// busy with another caller's loop, or in the child of a fork.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Calls body(begin, end) on pieces of [0, count), in the float mode of FloatMode. `cost` is
  /// roughly the bytes that one item touches, so that small loops stay on one thread.
  /// The body does not throw.
  template <class Body>
  void for_ranges(std::size_t count, std::size_t cost, const Body& body) {
    const auto call = [](const void* erased, std::size_t begin, std::size_t end) {
      (*static_cast<const Body*>(erased))(begin, end);
    };
    Job job{call, &body, count, piece_for(cost)};
    run(job);
  }

 private:
  struct Job {
    void (*call)(const void* body, std::size_t begin, std::size_t end);
    const void* body;
    std::size_t count;
    std::size_t piece;
    std::atomic<std::size_t> next = 0;
  };

  static std::size_t piece_for(std::size_t cost);
  static void take_pieces(Job& job);
  void run(Job& job);
  void serve();

  pid_t process_ = getpid();
  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  Job* job_ = nullptr;
  std::size_t generation_ = 0;
  std::size_t helping_ = 0;
  bool stopping_ = false;
  std::size_t threads_;
  std::vector<std::thread> workers_;
};

}  // namespace myelin::cpu
