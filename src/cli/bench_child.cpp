#include "cli/bench_child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace myelin::cli {
namespace {

constexpr int kSilenceMilliseconds = 600'000;
constexpr int kFarewellMilliseconds = 5'000;
constexpr std::size_t kLongestLine = std::size_t{16} << 20;

bool is_readable_within(int descriptor, int milliseconds) {
  pollfd wanted{descriptor, POLLIN, 0};
  int ready = poll(&wanted, 1, milliseconds);
  while (ready < 0 && errno == EINTR) ready = poll(&wanted, 1, milliseconds);
  return ready > 0;
}

}  // namespace

// A socket, since writing to a pipe whose reader has gone would end this process.
LineChild::LineChild(std::vector<std::string> words, Errors errors) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot run " + words.front());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (errors == Errors::Hidden)
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  const int error = posix_spawnp(&pid_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), "cannot run " + words.front());
  }
  socket_ = ends[0];
}

LineChild::~LineChild() {
  hang_up();
  // Its going ends its output.
  char next = 0;
  if (!is_readable_within(socket_, kFarewellMilliseconds) || read(socket_, &next, 1) != 0)
    kill(pid_, SIGKILL);
  close(socket_);
  waitpid(pid_, nullptr, 0);
}

void LineChild::send(std::string line) const {
  line += '\n';
  ::send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
}

void LineChild::hang_up() const { shutdown(socket_, SHUT_WR); }

std::optional<std::string> LineChild::receive() {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    if (unread_.size() > kLongestLine || !is_readable_within(socket_, kSilenceMilliseconds))
      return std::nullopt;
    std::array<char, 4096> buffer{};
    const ssize_t count = read(socket_, buffer.data(), buffer.size());
    if (count <= 0) return std::nullopt;
    unread_.append(buffer.data(), count);
    end = unread_.find('\n', unread_.size() - count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace myelin::cli
