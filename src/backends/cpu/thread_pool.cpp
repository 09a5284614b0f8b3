#include "backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <memory>
#include <system_error>

#include "backends/cpu/floats.hpp"

namespace myelin::cpu {

ThreadPool::ThreadPool(std::size_t threads) : threads_(threads) { workers_.reserve(threads); }

ThreadPool::~ThreadPool() {
  if (getpid() != process_) {
    // The workers stayed in the parent. Their destructors would wait for them, so forget these.
    std::construct_at(&workers_);
    std::construct_at(&posted_);
    std::construct_at(&finished_);
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

std::size_t ThreadPool::piece_for(std::size_t cost) {
  // About ten microseconds of work: several times what it costs to hand a piece over.
  constexpr std::size_t kPieceBytes = 128 * 1024;
  return std::max<std::size_t>(1, kPieceBytes / std::max<std::size_t>(1, cost));
}

void ThreadPool::take_pieces(Job& job) {
  const FloatMode mode;
  for (;;) {
    const std::size_t begin = job.next.fetch_add(job.piece, std::memory_order_relaxed);
    if (begin >= job.count) return;
    job.call(job.body, begin, std::min(begin + job.piece, job.count));
  }
}

void ThreadPool::run(Job& job) {
  std::unique_lock turn(turn_, std::defer_lock);
  if (job.count <= job.piece || getpid() != process_ || !turn.try_lock()) {
    take_pieces(job);
    return;
  }
  try {
    while (workers_.size() + 1 < threads_) workers_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    threads_ = workers_.size() + 1;  // The system allows no more.
  }

  std::unique_lock lock(mutex_);
  job_ = &job;
  ++generation_;
  lock.unlock();
  posted_.notify_all();
  take_pieces(job);

  lock.lock();
  job_ = nullptr;
  finished_.wait(lock, [this] { return helping_ == 0; });
}

void ThreadPool::serve() {
  std::size_t seen = 0;
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [&] { return stopping_ || (job_ != nullptr && generation_ != seen); });
    if (stopping_) return;
    seen = generation_;
    Job& job = *job_;
    ++helping_;
    lock.unlock();
    take_pieces(job);
    lock.lock();
    if (--helping_ == 0) finished_.notify_one();
  }
}

}  // namespace myelin::cpu
