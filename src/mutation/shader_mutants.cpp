#include "mutation/shader_mutants.hpp"

#include <cctype>

#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

struct Swap {
  const char* operator_name;
  std::string_view from;
  std::string_view to;
};

constexpr Swap kSwaps[] = {{"arithmetic", " + ", " - "},
                           {"arithmetic", " - ", " + "},
                           {"arithmetic", " * ", " + "},
                           {"arithmetic", " / ", " % "},
                           {"arithmetic", " % ", " / "},
                           {"arithmetic", " += ", " -= "},
                           {"boundary", " < ", " <= "},
                           {"boundary", " <= ", " < "},
                           {"boundary", " > ", " >= "},
                           {"boundary", " >= ", " > "},
                           {"negate", " == ", " != "},
                           {"negate", " != ", " == "},
                           {"logic", " && ", " || "},
                           {"logic", " || ", " && "},
                           {"bits", " & ", " | "},
                           {"bits", " | ", " & "},
                           {"bits", " ^ ", " | "},
                           {"bits", " |= ", " &= "},
                           {"shift", " << ", " >> "},
                           {"shift", " >> ", " << "},
                           {"min-max", "min(", "max("},
                           {"min-max", "max(", "min("},
                           {"drop-barrier", "workgroupBarrier();", ""},
                           {"drop-barrier", "storageBarrier();", ""}};

bool is_in_word(std::string_view code, std::size_t at) {
  return at < code.size() && (std::isalnum(static_cast<unsigned char>(code[at])) != 0 ||
                              code[at] == '_' || code[at] == '.');
}

/// The digits of a decimal integer that starts here, or nothing.
std::string_view integer_at(std::string_view code, std::size_t at) {
  const std::size_t end = std::min(code.find_first_not_of("0123456789", at), code.size());
  const std::size_t after = end + (code.substr(end).starts_with('u') ? 1 : 0);
  const bool is_exponent = at > 1 && code[at - 1] == '-' && code[at - 2] == 'p';
  if (is_in_word(code, at - 1) || is_in_word(code, after) || is_exponent || end - at > 9) return {};
  return code.substr(at, end - at);
}

}  // namespace

std::vector<ShaderMutant> shader_mutants(const SourceFile& file) {
  std::vector<ShaderMutant> mutants;
  for (std::uint32_t line = 1; line <= file.lines.size(); ++line) {
    const std::string& text = file.lines[line - 1];
    const std::string_view code = std::string_view(text).substr(0, text.find("//"));
    if (code.starts_with('@') || code.starts_with("var<")) continue;
    std::map<std::string, int> uses;
    const auto add = [&](const char* name, std::size_t at, std::size_t size,
                         std::string_view with) {
      const int use = ++uses[name];
      mutants.push_back(
          {concat(file.name, ':', file.key_of(line), ':', name, use > 1 ? concat('.', use) : ""),
           file.name, line, name, std::string(text).replace(at, size, with)});
    };
    for (std::size_t at = 0; at < code.size(); ++at) {
      for (const auto& [name, from, to] : kSwaps) {
        if (code.substr(at).starts_with(from) && (from[0] == ' ' || !is_in_word(code, at - 1)))
          add(name, at, from.size(), to);
      }
      if (const std::string_view digits = integer_at(code, at); !digits.empty())
        add("constant-up", at, digits.size(), std::to_string(std::stoi(std::string(digits)) + 1));
    }
  }
  return mutants;
}

}  // namespace myelin::mutation
