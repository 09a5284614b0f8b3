#include "mutation/workers.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <list>
#include <system_error>
#include <utility>

#include "mutation/journal.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

/// The instruction limit ends a kernel. This ends a host loop that waits for a kernel's result.
constexpr rlim_t kMostCpuSeconds = 1800;
constexpr std::array kCrashes = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
constexpr const char* kItem = "item";

[[noreturn]] void fail(const char* action) {
  throw std::system_error(errno, std::generic_category(), action);
}

using Work = std::function<std::string(std::size_t)>;

/// Sends what the work returns, or else the text of an exception.
[[noreturn]] void serve(int pipe, const Work& work, std::size_t item) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int crash : kCrashes) std::signal(crash, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::string text;
  int code = 1;
  try {
    text = work(item);
    code = 0;
  } catch (const std::exception& error) {
    text = error.what();
  } catch (...) {
    text = "an unknown exception";
  }
  // Not exit(): the parent's buffers and destructors are its own.
  _exit(write(pipe, text.data(), text.size()) == static_cast<ssize_t>(text.size()) ? code : 1);
}

class Worker {
 public:
  Worker(std::size_t item, const Work& work) : item_(item) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) fail("cannot open a pipe");
    process_ = fork();
    if (process_ == 0) serve(ends[1], work, item);
    pipe_ = ends[0];
    close(ends[1]);
    if (process_ > 0) return;
    close(pipe_);
    fail("cannot start a process");
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(pipe_);
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    wait();
  }

  std::size_t item() const { return item_; }
  int pipe() const { return pipe_; }

  /// False at the end of its output.
  bool read_more() {
    std::array<char, 4096> chunk{};
    const ssize_t bytes = read(pipe_, chunk.data(), chunk.size());
    if (bytes < 0 && errno != EINTR) fail("cannot read from a worker");
    if (bytes > 0) text_.append(chunk.data(), static_cast<std::size_t>(bytes));
    return bytes != 0;
  }

  /// Nothing if the work did not return.
  const std::string* answer() { return wait() == 0 ? &text_ : nullptr; }

  Verdict verdict() {
    const int status = wait();
    if (WIFEXITED(status)) {
      if (WEXITSTATUS(status) != 0 || text_.empty())
        throw std::runtime_error("a worker failed: " + text_);
      return parse_journal(text_).verdicts.at(kItem);
    }
    const int signal = WTERMSIG(status);
    if (signal == SIGXCPU) return {Outcome::TimeOut, "", "the host code does not end"};
    for (const int crash : kCrashes) {
      if (signal == crash) return {Outcome::Fault, "", concat("a crash, with signal ", signal)};
    }
    throw std::runtime_error(concat("a worker was killed by signal ", signal));
  }

 private:
  int wait() {
    const pid_t process = std::exchange(process_, 0);
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

  std::size_t item_;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string text_;
};

/// Goes on for as long as `ended` returns true.
void run_workers(const std::vector<std::size_t>& items, std::size_t jobs, const Work& work,
                 const std::function<bool(Worker&)>& ended) {
  std::list<Worker> workers;
  for (auto next = items.begin(); next != items.end() || !workers.empty();) {
    while (next != items.end() && workers.size() < jobs) workers.emplace_back(*next++, work);

    std::vector<pollfd> pipes;
    pipes.reserve(workers.size());
    for (const Worker& worker : workers) pipes.push_back({worker.pipe(), POLLIN, 0});
    if (poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) fail("cannot wait for workers");

    auto worker = workers.begin();
    for (const pollfd& pipe : pipes) {
      if (pipe.revents == 0 || worker->read_more()) {
        ++worker;
        continue;
      }
      if (!ended(*worker)) return;
      worker = workers.erase(worker);
    }
  }
}

}  // namespace

void try_in_workers(const std::vector<std::size_t>& items, std::size_t jobs, const Work& work,
                    const std::function<void(std::size_t, const std::string&)>& done) {
  run_workers(items, jobs, work, [&](Worker& worker) {
    const std::string* answer = worker.answer();
    if (answer != nullptr) done(worker.item(), *answer);
    return answer != nullptr;
  });
}

void judge_in_workers(const std::vector<std::size_t>& items, std::size_t jobs,
                      const std::function<Verdict(std::size_t)>& judge,
                      const std::function<void(std::size_t, const Verdict&)>& done) {
  // A verdict travels as a resume file of one line.
  const auto work = [&](std::size_t item) {
    const rlimit cpu{kMostCpuSeconds, kMostCpuSeconds + 1};
    setrlimit(RLIMIT_CPU, &cpu);
    return journal_heading(kItem) + journal_line(kItem, judge(item));
  };
  run_workers(items, jobs, work, [&](Worker& worker) {
    done(worker.item(), worker.verdict());
    return true;
  });
}

}  // namespace myelin::mutation
