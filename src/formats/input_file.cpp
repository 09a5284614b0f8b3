#include "formats/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "formats/descriptor.hpp"
#include "formats/error.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kMaxStreamBytes = std::size_t{2} << 30;
constexpr std::size_t kMaxResidentBytes = std::size_t{16} << 20;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw FormatError(name, "cannot read it: " + std::generic_category().message(errno));
}

Descriptor open_input(const std::string& name) {
  // Standard input may be a socket, which cannot be opened again by name.
  return Descriptor(name == "/dev/stdin" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(name.c_str(), O_RDONLY | O_CLOEXEC));
}

/// Null where the file system cannot map files.
std::shared_ptr<void> map_file(const Descriptor& file, std::size_t size) {
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [size](void* mapped) { ::munmap(mapped, size); }};
}

Bytes read_to_end(const Descriptor& file, const std::string& name) {
  Bytes bytes;
  std::array<std::byte, 65536> chunk{};
  while (true) {
    const ssize_t count = ::read(file.number(), chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_read(name);
    if (bytes.size() + count > kMaxStreamBytes) {
      throw FormatError(name, "a pipe may hold at most 2 GiB; save it to a file first");
    }
    bytes.insert(bytes.end(), chunk.begin(), chunk.begin() + count);
  }
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  const Descriptor file = open_input(name_);
  struct stat status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) fail_to_read(name_);
  if (S_ISDIR(status.st_mode)) throw FormatError(name_, "it is a directory; name a file in it");

  const auto size = static_cast<std::size_t>(status.st_size);
  if (S_ISREG(status.st_mode)) mapping_ = map_file(file, size);
  if (mapping_) {
    bytes_ = {static_cast<const std::byte*>(mapping_.get()), size};
  } else {
    copy_ = read_to_end(file, name_);
    bytes_ = copy_;
  }

  if (bytes_.empty()) throw FormatError(name_, "the file is empty");
  if (as_text(bytes_).starts_with("version https://git-lfs")) {
    throw FormatError(name_, "it is a Git LFS pointer, not the data; run `git lfs pull`");
  }
}

void InputFile::count_read(std::size_t bytes) {
  resident_ += bytes;
  if (!mapping_ || resident_ < kMaxResidentBytes) return;
  ::madvise(mapping_.get(), bytes_.size(), MADV_DONTNEED);
  resident_ = 0;
}

}  // namespace myelin::formats
