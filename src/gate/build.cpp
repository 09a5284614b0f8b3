#include "gate/build.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <iostream>
#include <stdexcept>
#include <system_error>

#include "gate/listings.hpp"
#include "gate/text.hpp"

namespace myelin::gate {
namespace {

/// An object file, then all that was read to make it.
using Rule = Words;

std::vector<Rule> make_rules(const fs::path& folder) {
  std::vector<Rule> rules;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    fs::path path = entry->path();
    if (path == folder / "gate") entry.disable_recursion_pending();
    if (!path.string().ends_with(".o.d")) continue;
    Rule rule = first_rule(read_file(path).value_or(""));
    if (rule.empty()) continue;
    rule[0] = path.replace_extension();
    rules.push_back(std::move(rule));
  }
  return rules;
}

Words ask_ninja(const Process& process) {
  const Outcome listing = run(process);
  if (listing.code != 0) throw std::runtime_error("ninja failed: " + trimmed(listing.err));
  return split(listing.out);
}

/// Ninja keeps the compilers' rules in its log. Those of custom commands stay in their files, even
/// after the command has left the build.
std::vector<Rule> ninja_rules(const std::string& ninja, const fs::path& folder) {
  Paths targets;
  for (const std::string& line : ask_ninja({{ninja, "-t", "targets", "all"}, folder}))
    targets.insert(folder / line.substr(0, line.rfind(": ")));
  std::vector<Rule> rules = make_rules(folder);
  std::erase_if(rules, [&](const Rule& rule) { return !targets.contains(rule[0]); });

  for (const std::string& line : ask_ninja({{ninja, "-t", "deps"}, folder})) {
    if (!line.starts_with(' ')) {
      rules.push_back({line.substr(0, line.rfind(": #deps"))});
    } else if (!rules.empty()) {
      rules.back().push_back(trimmed(line));
    }
  }
  return rules;
}

}  // namespace

Build::Build(const fs::path& folder, fs::path root)
    : folder_(fs::weakly_canonical(fs::absolute(folder))),
      root_(std::move(root)),
      cache_(read_file(folder_ / "CMakeCache.txt").value_or("")) {
  const std::string source = setting("CMAKE_HOME_DIRECTORY");
  const std::string advice = "; run ./myelin gate in the checkout, or name its build with --build";
  if (source.empty())
    throw std::invalid_argument(folder_.string() + " is no CMake build folder" + advice);
  if (std::error_code ignored; !fs::equivalent(source, root_, ignored)) {
    throw std::invalid_argument(folder_.string() + " is a build of " + source + ", not of " +
                                root_.string() + advice);
  }
}

std::string Build::setting(const std::string& name) const {
  const std::string typed = between(cache_, "\n" + name + ":", "\n");
  return typed.substr(typed.find('=') + 1);
}

bool Build::is_on(const std::string& name) const {
  std::string value = setting(name);
  for (char& c : value) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return has(Words{"ON", "1", "TRUE", "YES", "Y"}, value);
}

Process Build::command(const std::string& target, std::size_t jobs) const {
  Words words{setting("CMAKE_COMMAND"), "--build", folder_, "--target", target};
  if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr)
    words.insert(words.end(), {"--parallel", std::to_string(jobs)});
  return {words, folder_, true};
}

std::vector<Build::Object> Build::objects() const {
  const bool ninja = setting("CMAKE_GENERATOR").starts_with("Ninja");
  // Private headers are read through links in the build folder.
  std::map<std::string, std::string> in_tree;
  const auto resolve = [&](const std::string& name) -> const std::string& {
    const auto [found, is_new] = in_tree.try_emplace(name);
    if (is_new) {
      std::error_code ignored;
      const fs::path path = fs::weakly_canonical(folder_ / name, ignored).lexically_relative(root_);
      if (!path.empty() && *path.begin() != "..") found->second = path;
    }
    return found->second;
  };

  std::vector<Object> objects;
  for (const Rule& rule :
       ninja ? ninja_rules(setting("CMAKE_MAKE_PROGRAM"), folder_) : make_rules(folder_)) {
    Object object{folder_ / rule[0]};
    for (std::size_t i = 1; i < rule.size(); ++i) {
      if (const std::string& path = resolve(rule[i]); !path.empty()) object.inputs.push_back(path);
    }
    if (!object.inputs.empty()) objects.push_back(std::move(object));
  }
  return objects;
}

Readers Build::readers() const {
  Readers readers;
  for (const Object& object : objects()) {
    for (const std::string& input : object.inputs) readers[input].insert(object.inputs[0]);
  }
  return readers;
}

void Build::drop_outdated_objects() const {
  for (const Object& object : objects()) {
    const std::int64_t built = change_time(object.file);
    const auto is_newer = [&](const std::string& path) {
      return change_time(root_ / path) > built;
    };
    if (object.file.extension() == ".o" && std::ranges::any_of(object.inputs, is_newer))
      fs::remove(object.file);
  }
}

formats::Descriptor lock_folder(const fs::path& folder) {
  formats::Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.is_open() && flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) {
    std::cerr << "myelin: waiting for another call that is working in " << folder.string() << '\n';
    if (flock(lock.number(), LOCK_EX) == 0) return lock;
  }
  throw std::system_error(errno, std::generic_category(), "cannot lock " + folder.string());
}

std::int64_t change_time(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return 0;
  return std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec;
}

}  // namespace myelin::gate
