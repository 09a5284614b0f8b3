// Reading the plain text that mutation runs keep.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/errors.hpp"

namespace myelin::mutation {

using detail::concat;

inline constexpr std::size_t kMostTextBytes = std::size_t{64} << 20;

/// Throws formats::FormatError for a file that cannot be read, or is longer than kMostTextBytes.
std::string read_text(const std::filesystem::path& path);

/// Without a byte order mark or line ends. The last line needs no end.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Removes the first word from `text`, with the spaces around it.
std::string_view take_word(std::string_view& text);

/// Throws std::invalid_argument unless `version`, on line `index` from 0, is "1".
void require_version_1(std::string_view version, std::size_t index);

template <class... Parts>
[[noreturn]] void refuse_line(std::size_t index, const Parts&... parts) {
  throw std::invalid_argument(concat("line ", index + 1, ": ", parts...));
}

/// FNV-1a. Ids are made of it, so it never changes.
class Hash {
 public:
  Hash& add(std::string_view bytes);
  std::uint64_t value() const { return value_; }
  std::string hex(int digits) const;

 private:
  std::uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace myelin::mutation
