#include "cli/check/worker.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include <myelin/error.hpp>

namespace myelin::cli {
namespace {

/// The first byte of an answer.
enum Tag : char { Result = 'R', Unavailable = 'U', Refused = 'E' };

/// Repeats `step`, which is a send or a recv. False once the other end has gone.
template <class Byte, class Step>
bool transfer(Byte* bytes, std::size_t count, Step step) {
  while (count != 0) {
    const ssize_t done = step(bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    count -= static_cast<std::size_t>(done);
  }
  return true;
}

bool send_message(int socket, const std::string& text) {
  const auto step = [&](const char* at, std::size_t n) {
    return send(socket, at, n, MSG_NOSIGNAL);
  };
  const std::size_t size = text.size();
  return transfer(reinterpret_cast<const char*>(&size), sizeof size, step) &&
         transfer(text.data(), size, step);
}

std::optional<std::string> receive_message(int socket) {
  const auto step = [&](char* at, std::size_t n) { return recv(socket, at, n, 0); };
  std::size_t size = 0;
  if (!transfer(reinterpret_cast<char*>(&size), sizeof size, step)) return std::nullopt;
  std::string text(size, '\0');
  if (!transfer(text.data(), size, step)) return std::nullopt;
  return text;
}

std::string answer(const Worker::Serve& serve, const std::string& request) {
  const auto tagged = [](Tag tag, const std::string& text) {
    return static_cast<char>(tag) + text;
  };
  try {
    return tagged(Result, serve(request));
  } catch (const Error& error) {
    return tagged(error.kind() == Error::Kind::Unavailable ? Unavailable : Refused, error.what());
  } catch (const std::exception& error) {
    return tagged(Refused, error.what());
  }
}

/// No exception may unwind into the frames that the child shares with its parent.
[[noreturn]] void work(int socket, const Worker::Serve& serve) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Shrinking may crash a hundred children.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  while (const std::optional<std::string> request = receive_message(socket)) {
    const std::string text = answer(serve, *request);
    std::fflush(nullptr);
    if (!send_message(socket, text)) break;
  }
  // Not _exit: profilers and sanitizers write their findings as a process ends.
  std::exit(0);
}

}  // namespace

Worker::Worker(const Serve& serve) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket pair");
  socket_ = formats::Descriptor(ends[0]);
  const formats::Descriptor childs_end(ends[1]);
  std::fflush(nullptr);
  child_ = fork();
  if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child_ != 0) return;
  socket_ = formats::Descriptor();
  work(childs_end.number(), serve);
}

Worker::~Worker() {
  socket_ = formats::Descriptor();
  if (child_ != 0) waitpid(child_, nullptr, 0);
}

std::optional<std::string> Worker::ask(const std::string& request) {
  if (!send_message(socket_.number(), request)) return std::nullopt;
  const std::optional<std::string> reply = receive_message(socket_.number());
  if (!reply) return std::nullopt;
  std::string text = reply->substr(1);
  if (reply->front() == Unavailable) throw Error(Error::Kind::Unavailable, std::nullopt, text);
  if (reply->front() == Refused) throw std::runtime_error(text);
  return text;
}

std::string Worker::how_it_ended() {
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  if (WIFSIGNALED(status)) return std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
  return "ended the process with exit code " + std::to_string(WEXITSTATUS(status));
}

}  // namespace myelin::cli
