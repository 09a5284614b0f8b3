#include "formats/spiking/hdf5.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "formats/descriptor.hpp"
#include "formats/error.hpp"

namespace myelin::formats {
namespace {

/// What the loader exits with if a library is missing.
constexpr int kCannotStart = 127;

/// The signature is at the start, or after a user block of 512, 1024, 2048... bytes.
bool is_hdf5(std::string_view file) {
  for (std::size_t at = 0; at < file.size(); at = at == 0 ? 512 : 2 * at) {
    if (file.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

[[noreturn]] void fail_to_hand_over(Source file) {
  throw FormatError(file.name, "cannot read it: " + std::generic_category().message(errno));
}

/// Its number is above the standard streams', even in a process that has closed those.
Descriptor memory_file(Source file) {
  const Descriptor made(::memfd_create("myelin", MFD_CLOEXEC));
  Descriptor moved(made.is_open() ? ::fcntl(made.number(), F_DUPFD_CLOEXEC, 3) : -1);
  if (!moved.is_open()) fail_to_hand_over(file);
  return moved;
}

/// `transfer` is pread or pwrite.
template <class Byte, class Transfer>
void transfer_all(Transfer transfer, const Descriptor& memory, std::span<Byte> bytes, Source file) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = transfer(memory.number(), &bytes[done], bytes.size() - done, done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_to_hand_over(file);
    done += count;
  }
}

/// The status of its end. That is 0 in a process that ignores SIGCHLD, where the output must tell.
int run_helper(std::string program, const Descriptor& input, const Descriptor& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 2> words = {program.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw MissingHelper(std::generic_category().message(failure));

  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kCannotStart) {
    throw MissingHelper("a library of it is missing");
  }
  return status;
}

}  // namespace

Bytes dump_hdf5(Source file, const std::filesystem::path& helper) {
  if (!is_hdf5(as_text(file.bytes))) {
    throw FormatError(file.name, "it is neither a NIR graph (HDF5) nor a .mem file");
  }
  const Descriptor input = memory_file(file);
  const Descriptor output = memory_file(file);
  transfer_all(::pwrite, input, file.bytes, file);
  const int status = run_helper(helper, input, output);

  struct stat written{};
  if (::fstat(output.number(), &written) != 0) fail_to_hand_over(file);
  if (status != 0 || written.st_size == 0) {
    const bool looped = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
    throw FormatError(file.name, looped ? "the file is damaged: HDF5 does not finish reading it"
                                        : "the file is damaged: HDF5 crashes on it");
  }
  Bytes tree(written.st_size);
  transfer_all(::pread, output, std::span(tree), file);
  return tree;
}

}  // namespace myelin::formats
