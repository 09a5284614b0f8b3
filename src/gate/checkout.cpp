#include "gate/checkout.hpp"

#include <stdexcept>

#include "formats/text.hpp"
#include "gate/listings.hpp"
#include "gate/text.hpp"

namespace myelin::gate {

using formats::in_quotes;

Checkout::Checkout(const std::optional<std::string>& revision) : root_(fs::current_path()) {
  const Outcome top = try_git({"rev-parse", "--show-toplevel"});
  if (top.code != 0)
    throw std::invalid_argument("the gate runs inside a git checkout: " + trimmed(top.err));
  root_ = fs::canonical(top.out.substr(0, top.out.size() - 1));

  revision_ = revision ? *revision : main_branch();
  const std::optional<std::string> commit = commit_of(revision_);
  if (!commit)
    throw std::invalid_argument("--base: this checkout has no commit " + in_quotes(revision_));
  const Outcome common = try_git({"merge-base", *commit, "HEAD"});
  if (common.code != 0) {
    throw std::invalid_argument("--base: " + in_quotes(revision_) +
                                " shares no commit with HEAD; if the clone is shallow, fetch more "
                                "of it, or gate every op with --all --base HEAD");
  }
  base_ = trimmed(common.out);
}

Outcome Checkout::try_git(const Words& arguments) const {
  Words words{"git", "--no-optional-locks", "--literal-pathspecs"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run({words, root_});
}

std::string Checkout::git(const Words& arguments) const {
  const Outcome outcome = try_git(arguments);
  if (outcome.code != 0)
    throw std::runtime_error("git " + arguments[0] + " failed: " + trimmed(outcome.err));
  return outcome.out;
}

std::optional<std::string> Checkout::commit_of(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-') || revision.starts_with('^'))
    return std::nullopt;
  const Outcome outcome = try_git({"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
  return outcome.code == 0 ? std::optional(trimmed(outcome.out)) : std::nullopt;
}

std::string Checkout::main_branch() const {
  for (const char* name : {"origin/main", "main", "origin/master", "master"}) {
    if (commit_of(name)) return name;
  }
  return "HEAD";
}

Paths Checkout::files() const {
  const Words names =
      split(git({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}), '\0');
  return {names.begin(), names.end()};
}

bool Checkout::is_tracked(const std::string& path) const {
  return !git({"ls-files", "--", path}).empty();
}

Paths Checkout::changed_files() const {
  const Words names = split(git({"diff", "-z", "--name-only", "--no-renames", base_, "--"}) +
                                git({"ls-files", "-z", "--others", "--exclude-standard"}),
                            '\0');
  return {names.begin(), names.end()};
}

std::set<std::size_t> Checkout::changed_lines(const std::string& path) const {
  Words arguments{"diff",   "--unified=0",   "--inter-hunk-context=0", "--no-color",
                  "--text", "--no-ext-diff", "--no-textconv"};
  if (file_at_base(path)) {
    arguments.insert(arguments.end(), {base_, "--", path});
  } else {
    arguments.insert(arguments.end(), {"--no-index", "--", "/dev/null", path});
  }
  return lines_in_hunks(try_git(arguments).out);
}

std::optional<std::string> Checkout::file_at_base(const std::string& path) const {
  if (git({"ls-tree", base_, "--", path}).empty()) return std::nullopt;
  return git({"cat-file", "blob", base_ + ":" + path});
}

Words Checkout::trailers(const std::string& key) const {
  return split(git({"log", "--no-show-signature",
                    "--format=%(trailers:key=" + key + ",valueonly,unfold)", base_ + "..HEAD"}));
}

void Checkout::archive_base(const fs::path& tar) const {
  git({"archive", "--format=tar", "--output", tar, base_});
}

}  // namespace myelin::gate
