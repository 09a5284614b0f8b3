#include "mutation/mutants.hpp"

#include <algorithm>
#include <iomanip>

#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path root_of(const fs::path& file) {
  const fs::path own = source_root();
  fs::path outermost = file.parent_path();
  for (fs::path folder = outermost; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder == own || is_there(folder / ".git")) return folder;
    if (is_there(folder / "CMakeLists.txt")) outermost = folder;
  }
  return outermost;
}

bool is_visible(char c) { return static_cast<unsigned char>(c) > ' '; }

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return !is_visible(c); });
  return text;
}

/// An id is one word, and starts no comment.
std::string as_word(const std::string& name) {
  std::string word;
  for (const char c : name) {
    word += is_visible(c) && c != '%' && c != '#'
                ? std::string(1, c)
                : concat('%', std::hex, std::setfill('0'), std::setw(2), int{c});
  }
  return word;
}

}  // namespace

fs::path source_root() {
  std::error_code error;
  const fs::path root = fs::weakly_canonical(MYELIN_SOURCE_ROOT, error);
  return error ? MYELIN_SOURCE_ROOT : root;
}

std::string name_in_project(const fs::path& file) {
  return file.lexically_relative(root_of(file)).generic_string();
}

std::string SourceFile::text_of(std::uint32_t line) const {
  return line - 1 < lines.size() ? lines[line - 1] : "";
}

std::string SourceFile::key_of(std::uint32_t line) const {
  if (line - 1 >= lines.size()) return concat('L', line);
  const std::string text = without_spaces(lines[line - 1]);
  const auto equal = std::count_if(lines.begin(), lines.begin() + line, [&](const auto& other) {
    return without_spaces(other) == text;
  });
  return Hash().add(text).hex(8) + (equal > 1 ? concat('.', equal) : "");
}

const SourceFile& Catalog::load(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  SourceFile& file = entry->second;
  if (!is_new) return file;
  file.path = path;
  file.name = name_in_project(path);
  if (is_there(path)) {
    const std::string text = read_text(path);
    for (const std::string_view line : lines_of(text)) file.lines.emplace_back(line);
  }
  return file;
}

Catalog::Catalog(const detail::Survey& survey) {
  for (const auto& [line, operator_name] : survey.mutations) {
    const SourceFile& file = load(line.file);
    mutants_.push_back(
        {concat(as_word(file.name), ':', file.key_of(line.number), ':', operator_name), &file,
         line.number, operator_name});
  }
  for (const detail::KernelLine& line : survey.lines) {
    lines_.push_back({&load(line.file), line.number});
  }
}

}  // namespace myelin::mutation
