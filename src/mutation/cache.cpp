#include "mutation/cache.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <set>

#include "formats/error.hpp"
#include "formats/output_file.hpp"

namespace myelin::mutation {
namespace {

namespace fs = std::filesystem;

/// Changes with any file whose code this process has loaded. One that was replaced since then is
/// listed as deleted, and so cannot pass for its successor.
Hash identity_of_build() {
  std::set<std::string> files;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const std::size_t path = line.find('/');
    if (path == std::string::npos || line.find(" r-x") > path) continue;
    struct stat status{};
    stat(&line[path], &status);
    files.insert(concat(line.substr(path), ' ', status.st_ino, ' ', status.st_size, ' ',
                        status.st_ctim.tv_sec, '.', status.st_ctim.tv_nsec, '\n'));
  }
  if (files.empty())
    throw std::runtime_error("--cache needs /proc, to tell one build from another");
  Hash hash;
  for (const std::string& file : files) hash.add(file);
  const char* unchecked = std::getenv("MYELIN_SIM_NO_CHECKS");
  return hash.add(unchecked == nullptr ? "" : unchecked);
}

}  // namespace

Cache::Cache(fs::path folder) : folder_(std::move(folder)), build_(identity_of_build()) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw formats::FormatError(folder_.string(), "cannot be a folder: " + error.message());
}

fs::path Cache::file_of(const std::vector<Case>& cases) const {
  const Case& first = cases.at(0);
  const bool usual = first.kind == Case::Kind::Usual;
  return folder_ / concat(Hash().add(first.op->name).hex(16), usual ? ".usual" : "", ".reach");
}

std::string Cache::heading_of(const std::vector<Case>& cases, std::string_view bytes) const {
  Hash hash = build_;
  for (const Case& input : cases) {
    add_case(hash, input);
    hash.add(concat(input.op->name, ' ', static_cast<int>(input.kind), ' ', input.seed, ' '));
  }
  return concat("myelin-reach 1 ", hash.add(bytes).hex(16), '\n');
}

std::optional<std::string> Cache::find(const std::vector<Case>& cases) const try {
  const std::string text = read_text(file_of(cases));
  std::string bytes = text.substr(text.find('\n') + 1);
  if (!text.starts_with(heading_of(cases, bytes))) return std::nullopt;
  return bytes;
} catch (const formats::FormatError&) {
  return std::nullopt;
}

void Cache::keep(const std::vector<Case>& cases, const std::string& bytes) const {
  formats::write_text(file_of(cases), heading_of(cases, bytes) + bytes);
}

}  // namespace myelin::mutation
