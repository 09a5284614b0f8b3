#include "gate/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <list>
#include <system_error>
#include <thread>

#include "formats/descriptor.hpp"

namespace myelin::gate {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kTimeLimit = std::chrono::hours(1);
constexpr auto kPollInterval = std::chrono::milliseconds(2);

/// A file in memory. Unlike a pipe it never fills, and no grandchild can keep it from ending.
class Capture {
 public:
  Capture() : file_(memfd_create("myelin-gate", MFD_CLOEXEC)) {
    if (!file_.is_open() || fcntl(file_.number(), F_SETFL, O_APPEND) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot capture a program's output");
  }

  int number() const { return file_.number(); }

  void read_more(std::string& text, bool loud) const {
    std::array<char, 4096> buffer{};
    for (;;) {
      const ssize_t count =
          pread(number(), buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
      if (count <= 0) return;
      text.append(buffer.data(), count);
      if (loud) std::cerr.write(buffer.data(), count);
    }
  }

 private:
  formats::Descriptor file_;
};

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

class Child {
 public:
  explicit Child(const Job& job) : job_(job) {
    Words words = job.process.words;
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out_.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err_.number(), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, job.process.folder.c_str());
    const int error =
        posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
      id_ = 0;
      outcome_ = {127, "", "cannot run " + words[0] + ": " + std::strerror(error) + "\n"};
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  bool has_ended() {
    if (id_ == 0) return true;
    const bool late = Clock::now() > deadline_;
    if (late) kill(id_, SIGKILL);
    int status = 0;
    rusage usage{};
    const pid_t ended = wait4(id_, &status, WNOHANG, &usage);
    if (ended < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot wait for a program");
    out_.read_more(outcome_.out, job_.process.loud);
    err_.read_more(outcome_.err, job_.process.loud);
    if (ended != id_) return false;

    id_ = 0;
    outcome_.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    outcome_.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (WIFSIGNALED(status)) {
      outcome_.err += late
                          ? std::string("killed after an hour\n")
                          : std::string("ended by a signal: ") + strsignal(WTERMSIG(status)) + "\n";
    }
    return true;
  }

  bool hand_in() const { return job_.finished(outcome_); }

 private:
  const Job& job_;
  Capture out_;
  Capture err_;
  pid_t id_ = 0;
  Clock::time_point deadline_ = Clock::now() + kTimeLimit;
  Outcome outcome_;
};

}  // namespace

void run_jobs(const std::vector<Job>& jobs, std::size_t at_once) {
  std::list<Child> running;
  auto next = jobs.begin();
  while (next != jobs.end() || !running.empty()) {
    while (next != jobs.end() && running.size() < at_once) running.emplace_back(*next++);
    std::this_thread::sleep_for(kPollInterval);
    for (auto child = running.begin(); child != running.end();) {
      if (!child->has_ended()) {
        ++child;
      } else if (child->hand_in()) {
        child = running.erase(child);
      } else {
        return;
      }
    }
  }
}

Outcome run(const Process& process) {
  Outcome result;
  const auto keep = [&](const Outcome& outcome) {
    result = outcome;
    return true;
  };
  run_jobs({{process, keep}}, 1);
  return result;
}

std::size_t core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace myelin::gate
