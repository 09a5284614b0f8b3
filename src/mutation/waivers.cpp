#include "mutation/waivers.hpp"

#include <algorithm>

#include "formats/text.hpp"
#include "mutation/text.hpp"

namespace myelin::mutation {
namespace {

/// Each id gets a copy of its reason, so this bounds the memory that a file can take.
constexpr std::size_t kMostReasonBytes = 2000;

/// One or more ids, and the reason that they share.
class Entry {
 public:
  bool has_reason() const { return !reason_.empty(); }

  void add_id(std::string_view id, std::size_t line) {
    if (std::ranges::count(id, ':') < 2) {
      refuse_line(line, formats::in_quotes(id), " is no mutant's id, which is FILE:HASH:OPERATOR");
    }
    ids_.emplace_back(id, line);
  }

  void add_reason(std::string_view text, std::size_t line) {
    if (ids_.empty()) refuse_line(line, "an indented line is a reason, but no id comes before it");
    reason_.append(has_reason() ? " " : "").append(text);
    if (reason_.size() > kMostReasonBytes)
      refuse_line(line, "a reason may have ", kMostReasonBytes, " bytes");
  }

  void move_into(Waivers& waivers) {
    for (const auto& [id, line] : ids_) {
      if (!has_reason()) refuse_line(line, formats::in_quotes(id), " is waived with no reason");
      if (!waivers.emplace(id, reason_).second)
        refuse_line(line, formats::in_quotes(id), " is waived twice");
    }
    *this = {};
  }

 private:
  std::vector<std::pair<std::string_view, std::size_t>> ids_;
  std::string reason_;
};

}  // namespace

Waivers parse_waivers(std::string_view text) {
  Waivers waivers;
  Entry entry;
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    std::string_view rest = trimmed(lines[index]);
    if (rest.starts_with('#')) continue;
    if (rest.empty()) {
      entry.move_into(waivers);
      continue;
    }
    if (rest.data() == lines[index].data()) {
      const std::string_view word = take_word(rest);
      if (word == "myelin-waivers") {
        require_version_1(rest, index);
        continue;
      }
      if (entry.has_reason()) entry.move_into(waivers);
      entry.add_id(word, index);
    }
    if (!rest.empty()) entry.add_reason(rest, index);
  }
  entry.move_into(waivers);
  return waivers;
}

}  // namespace myelin::mutation
