#include "gate/selection.hpp"

#include <array>
#include <span>

#include "gate/text.hpp"

namespace myelin::gate {
namespace {

/// Where a family's code matters to that family alone. Its commands and file formats are not here:
/// tests and fuzzers without its label run those.
constexpr std::array kOpFolders{"cu/",      "wgsl/",         "oracle/",          "spec/",
                                "src/ops/", "src/backends/", "src/verify/cases/"};
constexpr std::array kEvidenceFolders{"tests/", "props/", "bench/", "fixtures/"};

bool is_under(const std::string& path, std::span<const char* const> folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return path.starts_with(folder); });
}

bool has_extension(const std::string& path, const Words& extensions) {
  return has(extensions, fs::path(path).extension().string());
}

class Selector {
 public:
  Selector(const Readers& readers, const std::vector<OpFacts>& ops) : readers_(readers), ops_(ops) {
    for (const auto& [file, sources] : readers) {
      // Other families borrow limits and types from these, which offer no code to call.
      if (file.ends_with("_types.hpp") && file.starts_with("include/")) continue;
      const std::optional<std::string> owner = family_of(file, ops_);
      for (const std::string& source : sources) {
        const std::optional<std::string> user = family_of(source, ops_);
        if (owner && user && is_under(source, kOpFolders)) users_[*owner].insert(*user);
      }
    }
  }

  /// Nothing when unsure.
  std::optional<Names> ops_reached_by(const std::string& path) const {
    const auto found = readers_.find(path);
    Names reached = ops_that_run(path);
    for (const std::string& source : found == readers_.end() ? Paths{path} : found->second) {
      Names more = ops_that_run(source);
      if (more.empty()) {
        const std::optional<std::string> family = family_of(source, ops_);
        const bool is_build_file = has_extension(source, {".txt", ".cmake"});
        const bool is_private = is_under(source, kOpFolders) || is_under(source, kEvidenceFolders);
        if (!family || is_build_file || !is_private) return std::nullopt;
        more = ops_that_use(*family);
      }
      reached.merge(more);
    }
    return reached;
  }

 private:
  Names ops_that_run(const std::string& file) const {
    Names names;
    for (const OpFacts& op : ops_) {
      if (op.kernel_files.contains(file)) names.insert(op.name);
    }
    return names;
  }

  /// The family's own, and those of families that include its headers and so may call its code.
  Names ops_that_use(const std::string& family) const {
    Words families{family};
    for (std::size_t i = 0; i < families.size(); ++i) {
      const auto found = users_.find(families[i]);
      if (found == users_.end()) continue;
      for (const std::string& user : found->second) {
        if (!has(families, user)) families.push_back(user);
      }
    }
    Names names;
    for (const OpFacts& op : ops_) {
      if (has(families, op.family)) names.insert(op.name);
    }
    return names;
  }

  const Readers& readers_;
  const std::vector<OpFacts>& ops_;
  std::map<std::string, Names> users_;
};

}  // namespace

Selection select(const Paths& changed, const Readers& readers, const std::vector<OpFacts>& ops,
                 bool everything) {
  const Selector selector(readers, ops);
  Selection selection{.whole_suite = everything};
  Names reached;
  bool has_ledger = false;
  for (const std::string& path : changed) {
    std::string& reason = selection.reasons[path];
    if (is_documentation(path)) {
      reason = "nothing: documentation";
    } else if (path == kWaiversFile || path == kShaderWaiversFile ||
               path.starts_with(kBaselineFolder)) {
      reason = path.starts_with(kBaselineFolder) ? "every op's budgets" : "the mutants";
      has_ledger = true;
    } else if (std::optional<Names> names = selector.ops_reached_by(path)) {
      reason = joined(*names);
      reached.merge(*names);
    } else {
      reason = "every op and every test";
      selection.whole_suite = true;
    }
  }
  // Waivers and baselines are judged with the change that needs them, and alone with every op.
  const bool every_op = selection.whole_suite || (has_ledger && reached.empty());
  for (const OpFacts& op : ops) {
    if (!every_op && !reached.contains(op.name)) continue;
    selection.ops.push_back(op.name);
    selection.families.insert(op.family);
  }
  return selection;
}

std::optional<std::string> family_of(const fs::path& path, const std::vector<OpFacts>& ops) {
  for (const fs::path& part : path) {
    const std::string stem = part.stem();
    for (const OpFacts& op : ops) {
      if (stem == op.family || stem.starts_with(op.family + "_")) return op.family;
    }
  }
  return std::nullopt;
}

bool is_documentation(const std::string& path) {
  return path == "LICENSE" || has_extension(path, {".md"}) ||
         (path.starts_with("docs/") && has_extension(path, {".png", ".svg", ".jpg", ".txt"}));
}

bool must_be_built(const std::string& path) {
  return has_extension(path, {".cu", ".cuh", ".cpp", ".cc", ".cxx", ".c", ".hpp", ".h", ".inl"}) &&
         !is_under(path, std::array{"tests/", "fixtures/", "examples/"});
}

}  // namespace myelin::gate
