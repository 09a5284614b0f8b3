#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "runtime/errors.hpp"

namespace myelin::verify {

using detail::concat;

inline constexpr std::size_t kMostResultElements = std::size_t{1} << 30;

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(concat(parts...));
}

template <class Range, class Show = std::identity>
std::string join(const Range& items, std::string_view between, Show show = {}) {
  std::string text;
  for (const auto& item : items)
    text += concat(text.empty() ? "" : between, std::invoke(show, item));
  return text;
}

}  // namespace myelin::verify
