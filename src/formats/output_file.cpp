#include "formats/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <system_error>
#include <utility>

#include "formats/error.hpp"

namespace myelin::formats {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& name, int cause = errno) {
  throw FormatError(name, "cannot write it: " + std::generic_category().message(cause));
}

/// The descriptor of this process that a path such as /dev/fd/1 stands for.
std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

/// Unlike fs::canonical, this follows a link to a file that does not exist yet.
fs::path follow_links(const std::string& name) {
  constexpr int kMaxLinks = 40;
  fs::path path = name;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link || own_descriptor(path)) return path;
    path = path.parent_path() / next;
  }
  fail_to_write(name, ELOOP);
}

/// Opens `target` if it is to be written to and not replaced. Standard output counts even when it
/// is a regular file, since the shell may have opened that for appending.
std::optional<Descriptor> open_stream(const fs::path& target) {
  if (const auto number = own_descriptor(target)) {
    return Descriptor(::fcntl(*number, F_DUPFD_CLOEXEC, 0));
  }
  struct stat status{};
  if (::stat(target.c_str(), &status) != 0 || S_ISREG(status.st_mode)) return std::nullopt;
  return Descriptor(::open(target.c_str(), O_WRONLY | O_CLOEXEC));
}

/// A hidden name that `make` could give to a file. It fails with EEXIST for one that is taken.
template <class Make>
fs::path claim_name_beside(const fs::path& target, const std::string& name, const Make& make) {
  const std::string stem = ".myelin-" + std::to_string(::getpid()) + '-';
  for (std::size_t attempt = 0;; ++attempt) {
    fs::path path = target.parent_path() / (stem + std::to_string(attempt) + ".tmp");
    if (make(path.c_str())) return path;
    if (errno != EEXIST) fail_to_write(name);
  }
}

std::string path_of(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.number());
}

/// A file with no name goes with its process, however that ends. Not every file system has them.
Descriptor create_nameless_beside(const fs::path& target) {
  const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
  Descriptor file(::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  const bool can_be_named = file.is_open() && ::access(path_of(file).c_str(), F_OK) == 0;
  return can_be_named ? std::move(file) : Descriptor();
}

void write_all(const Descriptor& file, ByteView bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_write(name);
    bytes = bytes.subspan(count);
  }
}

}  // namespace

OutputFile OutputFile::begin(const fs::path& path) {
  if (path.empty()) throw FormatError("the name of the output file is empty");
  OutputFile output(path);
  output.target_ = follow_links(output.name_);
  if (auto stream = open_stream(output.target_)) {
    if (!stream->is_open()) fail_to_write(output.name_);
    output.stream_ = std::move(*stream);
  } else {
    output.stage();
  }
  return output;
}

OutputFile OutputFile::write(const fs::path& path, Bytes bytes) {
  OutputFile output = begin(path);
  if (output.stream_.is_open()) {
    output.held_for_stream_ = std::move(bytes);
  } else {
    output.append(bytes);
    output.finish();
  }
  return output;
}

void OutputFile::stage() {
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  // A rename would pass over the old file's write protection.
  if (replaces ? ::access(target_.c_str(), W_OK) != 0 : errno != ENOENT) fail_to_write(name_);

  staged_ = create_nameless_beside(target_);
  if (!staged_.is_open()) {
    temporary_ = claim_name_beside(target_, name_, [&](const char* path) {
      staged_ = Descriptor(::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      return staged_.is_open();
    });
  }
  // Some file systems have no modes to keep, so a failure here is no reason to stop.
  if (replaces) ::fchmod(staged_.number(), old.st_mode & 0777);
}

void OutputFile::append(ByteView bytes) {
  write_all(stream_.is_open() ? stream_ : staged_, bytes, name_);
}

void OutputFile::finish() {
  const Descriptor file = std::move(staged_);
  if (!file.is_open()) return;
  if (::fsync(file.number()) != 0) fail_to_write(name_);
  if (!temporary_.empty()) return;
  const std::string nameless = path_of(file);
  temporary_ = claim_name_beside(target_, name_, [&](const char* path) {
    return ::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
  });
}

void OutputFile::commit() {
  if (stream_.is_open()) {
    write_all(std::exchange(stream_, Descriptor()), held_for_stream_, name_);
    return;
  }
  finish();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(name_);
  temporary_.clear();
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : name_(std::move(other.name_)),
      target_(std::move(other.target_)),
      temporary_(std::exchange(other.temporary_, {})),
      staged_(std::move(other.staged_)),
      stream_(std::move(other.stream_)),
      held_for_stream_(std::move(other.held_for_stream_)) {}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void write_text(const fs::path& path, std::string_view text) {
  const ByteView bytes = as_bytes(text);
  OutputFile::write(path, {bytes.begin(), bytes.end()}).commit();
}

}  // namespace myelin::formats
