#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"
#include "helpers.hpp"
#include "support/environment.hpp"

namespace myelin::test {
namespace {

namespace fs = std::filesystem;
using namespace formats;

OutputFile write_text(const fs::path& path, const std::string& text) {
  const ByteView bytes = as_bytes(text);
  return OutputFile::write(path, Bytes(bytes.begin(), bytes.end()));
}

std::string input_refusal(const fs::path& path) {
  return refusal_of([&] { const InputFile file(path); });
}

std::ptrdiff_t count_entries(const TemporaryFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

std::string path_of(const Descriptor& file) { return "/dev/fd/" + std::to_string(file.number()); }

TEST_CASE("an input is a regular file or a pipe", "[files]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "a", "plain");
  CHECK(as_text(InputFile(folder.path() / "a").source().bytes) == "plain");

  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const Descriptor reader(ends[0]);
  write_text(path_of(Descriptor(ends[1])), "piped").commit();
  CHECK(as_text(InputFile(path_of(reader)).source().bytes) == "piped");
}

TEST_CASE("an input that is no data says why", "[files]") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "a";
  CHECK_THAT(input_refusal(path), mentions(path.string() + ": cannot read it: No such file"));
  CHECK_THAT(input_refusal(folder.path()), mentions("is a directory"));
  write_file(path, "");
  CHECK_THAT(input_refusal(path), mentions("is empty"));
  write_file(path, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
  CHECK_THAT(input_refusal(path), mentions("Git LFS pointer"));
}

TEST_CASE("outputs appear only when committed, and keep the old mode", "[files]") {
  const TemporaryFolder folder;
  const fs::path old = folder.path() / "old";
  write_file(old, "before");
  fs::permissions(old, fs::perms{0640});
  std::vector<OutputFile> outputs;
  outputs.push_back(write_text(old, "after"));
  outputs.push_back(write_text(folder.path() / "new", "fresh"));
  CHECK(read_file(old) == "before");
  CHECK_FALSE(fs::exists(folder.path() / "new"));

  SECTION("committed") {
    for (OutputFile& output : outputs) output.commit();
    CHECK(read_file(old) == "after");
    CHECK(read_file(folder.path() / "new") == "fresh");
    CHECK(fs::status(old).permissions() == fs::perms{0640});
    CHECK(count_entries(folder) == 2);
  }
  SECTION("abandoned") {
    outputs.clear();
    CHECK(read_file(old) == "before");
    CHECK(count_entries(folder) == 1);
  }
}

TEST_CASE("a write that fails half-way leaves the old file and nothing else", "[files]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "a", "before");
  rlimit original{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &original) == 0);
  const rlimit small{10, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string refusal =
      refusal_of([&] { write_text(folder.path() / "a", std::string(99, 'x')); });
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(refusal, mentions("cannot write it: File too large"));
  CHECK(read_file(folder.path() / "a") == "before");
  CHECK(count_entries(folder) == 1);
}

TEST_CASE("an output is written through a link, even a dangling one", "[files]") {
  const TemporaryFolder folder;
  fs::create_symlink("target", folder.path() / "link");
  for (const char* text : {"first", "second"}) {
    write_text(folder.path() / "link", text).commit();
    CHECK(fs::is_symlink(folder.path() / "link"));
    CHECK(read_file(folder.path() / "target") == text);
  }
}

TEST_CASE("devices and open descriptors are written to, not replaced", "[files]") {
  const TemporaryFolder folder;
  const fs::path log = folder.path() / "log";
  write_file(log, "kept ");
  const Descriptor appending(open(log.c_str(), O_WRONLY | O_APPEND));
  OutputFile output = write_text(path_of(appending), "added");
  CHECK(read_file(log) == "kept ");
  output.commit();
  CHECK(read_file(log) == "kept added");

  const fs::path fifo = folder.path() / "fifo";
  REQUIRE(mkfifo(fifo.c_str(), 0600) == 0);
  const Descriptor reader(open(fifo.c_str(), O_RDONLY | O_NONBLOCK));
  write_text(fifo, "sent").commit();
  std::string received(4, ' ');
  CHECK(read(reader.number(), received.data(), received.size()) == 4);
  CHECK(received == "sent");
  CHECK(fs::is_fifo(fifo));
}

TEST_CASE("an output that cannot be made says why", "[files]") {
  const TemporaryFolder folder;
  const auto refusal = [](const fs::path& path) {
    return refusal_of([&] { write_text(path, "x"); });
  };
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK_THAT(refusal(folder.path()), mentions("Is a directory"));
  CHECK_THAT(refusal(folder.path() / "none/a"), mentions("none/a: cannot write it: No such file"));
  CHECK_THAT(refusal(folder.path() / "loop"), mentions("cannot write it"));
  CHECK_THAT(refusal(folder.path() / std::string(300, 'n')), mentions("too long"));
  CHECK_THAT(refusal(""), mentions("is empty"));
  CHECK(count_entries(folder) == 1);
}

TEST_CASE("text from files is made safe to show", "[files]") {
  CHECK(printable("a\x1b[2J\n\x7f\xc2\x9b\xff \xc3\xa9") ==
        "a\\x1b[2J\\x0a\\x7f\\xc2\\x9b\\xff \xc3\xa9");
  CHECK(in_quotes(std::string(999, 'a')) == '\'' + std::string(200, 'a') + "...'");
  CHECK(is_utf8("\xe2\x82\xac\xf0\x9f\x98\x80\xf4\x8f\xbf\xbf"));
  for (const char* bad : {"\x80", "\xc0\xaf", "\xe0\x9f\xbf", "\xe2\x82", "\xe2((", "\xed\xa0\x80",
                          "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    CHECK_FALSE(is_utf8(bad));
  }
}

}  // namespace
}  // namespace myelin::test
