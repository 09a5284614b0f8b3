// A harness defines fuzz_one. An exception that leaves it, a failed require or a sanitizer's report
// is a finding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace myelin::fuzz {

void fuzz_one(std::string_view input);

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// What `parse` returns, or nothing if it throws a Refusal, which must say why.
template <class Refusal, class Parse>
auto unless_refused(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal& refusal) {
    require(*refusal.what() != '\0', "a refusal has a message");
    return std::nullopt;
  }
}

}  // namespace myelin::fuzz
