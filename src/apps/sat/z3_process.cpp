#include "apps/sat/z3_process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <span>
#include <system_error>
#include <thread>

#include <myelin/error.hpp>

namespace myelin::apps {
namespace {

[[noreturn]] void fail_to_hand_over() {
  throw std::system_error(errno, std::generic_category(), "cannot hand the formula to Z3");
}

/// Unlike a pipe it never fills, so neither side waits for the other.
formats::Descriptor memory_file() {
  formats::Descriptor file(memfd_create("myelin-z3", MFD_CLOEXEC));
  if (!file.is_open()) fail_to_hand_over();
  return file;
}

void append(const formats::Descriptor& file, std::span<const std::int32_t> numbers) {
  for (std::span<const std::byte> rest = std::as_bytes(numbers); !rest.empty();) {
    const ssize_t count = write(file.number(), rest.data(), rest.size());
    if (count <= 0) fail_to_hand_over();
    rest = rest.subspan(count);
  }
}

formats::Descriptor question_of(const Cnf& cnf, const std::vector<std::uint8_t>& fixed) {
  std::vector start{static_cast<std::int32_t>(cnf.variables)};
  for (const std::uint8_t value : fixed) start.push_back(value != 0 ? 1 : -1);
  start.resize(1 + cnf.variables);
  formats::Descriptor file = memory_file();
  append(file, start);
  append(file, cnf.literals);
  if (lseek(file.number(), 0, SEEK_SET) != 0) fail_to_hand_over();
  return file;
}

}  // namespace

Z3Process::Z3Process(const std::filesystem::path& helper, const Cnf& cnf,
                     const std::vector<std::uint8_t>& fixed)
    : answer_(memory_file()), model_(cnf.variables) {
  const formats::Descriptor question = question_of(cnf, fixed);
  std::string program = helper.string();
  const std::array<char*, 2> words{program.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, question.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, answer_.number(), STDOUT_FILENO);
  const int error = posix_spawn(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  throw Error(Error::Kind::Unavailable, std::nullopt,
              std::string("this build cannot certify (") + std::strerror(error) +
                  "); it needs Z3 (Debian: libz3-dev) when it is built");
}

Z3Process::State Z3Process::poll() {
  int status = 0;
  const pid_t ended = id_ != 0 ? waitpid(id_, &status, WNOHANG) : 0;
  if (ended == 0) return state_;
  id_ = 0;
  // Where SIGCHLD is ignored there is no status, but a whole answer still speaks for itself.
  state_ = status == 0 ? read_answer() : State::Failed;
  return state_;
}

Z3Process::State Z3Process::wait(const std::function<bool()>& go_on) {
  while (poll() == State::Running && go_on())
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return state_;
}

void Z3Process::stop() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(std::exchange(id_, 0), nullptr, 0);
}

Z3Process::State Z3Process::read_answer() {
  char verdict = 0;
  if (pread(answer_.number(), &verdict, 1, 0) != 1) return State::Failed;
  if (verdict == 'u') return State::Unsatisfiable;
  const ssize_t values = pread(answer_.number(), model_.data(), model_.size(), 1);
  return verdict == 's' && values == std::ssize(model_) ? State::Satisfiable : State::Failed;
}

}  // namespace myelin::apps
