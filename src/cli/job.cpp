#include "cli/job.hpp"

#include <chrono>
#include <fstream>
#include <future>

#include "runtime/parts.hpp"

namespace myelin::cli {
namespace {

std::string own_arguments() {
  std::ifstream words("/proc/self/cmdline");
  std::string all;
  std::string word;
  // The program may lie elsewhere on another machine.
  std::getline(words, word, '\0');
  while (std::getline(words, word, '\0')) all += (all.empty() ? "" : " ") + shell_quoted(word);
  return all;
}

}  // namespace

Job Job::join() {
  if (!apps::Ranks::are_several()) return {};
  std::promise<void> joined;
  std::future<void> has_joined = joined.get_future();
  [[maybe_unused]] const auto reminder = std::async(std::launch::async, [&] {
    if (has_joined.wait_for(std::chrono::seconds(5)) == std::future_status::timeout)
      note("waiting for every rank to call myelin; with MYELIN_MPI=0 this one works alone");
  });
  // However this ends, the promise goes first and so lets the reminder end.
  const std::promise<void> until_return = std::move(joined);

  const apps::Ranks ranks = apps::Ranks::join(detail::private_part("mpi.so"));
  ranks.require_same(own_arguments());
  return {ranks};
}

Context Job::open_context(const Common& common) const {
  const int device = ranks ? ranks->local_rank() : 0;
  if (device != 0 && common.named_backend().value_or(Backend::Cuda) == Backend::Cuda) {
    Context own(ContextOptions{.device = device});
    if (own.backend() == Backend::Cuda) return own;
  }
  return common.open_context();
}

}  // namespace myelin::cli
