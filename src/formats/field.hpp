#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/source.hpp"

namespace myelin::formats {

inline constexpr std::size_t kMaxRank = 64;
/// Small enough that no size in bits or bytes overflows.
inline constexpr std::size_t kMaxElements = std::size_t{1} << 56;
/// An empty array takes no room in a file, so nothing else bounds its other dimensions.
inline constexpr std::size_t kMaxEmptyExtent = std::size_t{1} << 20;

/// A named place in a file, to blame for what is wrong there.
struct Field {
  std::string_view file;
  std::string name;
  std::size_t offset = 0;

  /// Throws a FormatError.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<const Args&...> problem, const Args&... args) const {
    fail_with(problem, fmt::make_format_args(args...));
  }

  /// Out of line, so that only one file has to compile fmt.
  [[noreturn]] void fail_with(fmt::string_view problem, fmt::format_args args) const;
};

[[noreturn]] void fail_cut_short(Source source, const Field& field, std::size_t count);

/// The `count` bytes at `field`, which must be inside the file.
ByteView bytes_at(Source source, const Field& field, std::size_t count);

/// The product of `shape`, which was read from `field` and must be within the limits above.
std::size_t element_count(const Shape& shape, const Field& field);

}  // namespace myelin::formats
