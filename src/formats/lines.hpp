#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/input_file.hpp"

namespace myelin::formats {

inline constexpr std::size_t kMaxLineBytes = std::size_t{64} << 20;

/// The lines of a text file, without their ends. UTF-16, told by its byte order mark, becomes
/// UTF-8. Any other bytes stay as they are.
class Lines {
 public:
  explicit Lines(InputFile& file);

  /// Valid until the next call. Throws FormatError for a line past the limit, or half a character.
  std::optional<std::string_view> next();
  /// Of the line that was read last, counted from 1.
  std::size_t number() const { return number_; }

  /// Throws a FormatError that blames this line.
  [[noreturn]] void fail(std::size_t line, const std::string& problem) const;

 private:
  char16_t unit_at(std::size_t offset) const;
  /// The offset of the first `character` within a line's limit, or of the text's end, or npos.
  std::size_t find(char character) const;
  std::string_view decode(std::size_t size);

  InputFile* file_;
  std::string_view rest_;
  std::size_t unit_bytes_ = 1;
  bool big_endian_ = false;
  char line_end_ = '\n';
  std::size_t number_ = 0;
  std::string decoded_;
};

}  // namespace myelin::formats
