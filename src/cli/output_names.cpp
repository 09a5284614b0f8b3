#include "cli/output_names.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "cli/command.hpp"
#include "formats/error.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;

/// Unlike fs::equivalent, this knows pipes and devices.
bool are_one_file(const std::string& a, const std::string& b) {
  struct stat first{};
  struct stat second{};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/// Of a file that may not exist yet.
fs::path place_of(const std::string& name) {
  std::error_code is_a_pipe;
  const fs::path place = fs::weakly_canonical(fs::absolute(name), is_a_pipe);
  return is_a_pipe ? fs::path(name) : place;
}

bool would_collide(const std::string& a, const std::string& b) {
  return !are_one_file(a, "/dev/null") && (are_one_file(a, b) || place_of(a) == place_of(b));
}

}  // namespace

void check_output_names(const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const std::string& input : inputs) refuse_overwriting(outputs[i], input);
    require_writable(outputs[i]);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (would_collide(outputs[i], outputs[earlier])) {
        throw formats::FormatError(outputs[i], "two outputs have this name");
      }
    }
  }
}

bool is_standard_output(const std::string& path) { return would_collide(path, "/dev/stdout"); }

}  // namespace myelin::cli
