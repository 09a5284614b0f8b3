#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace myelin::formats {

/// A file that cannot be read or written as asked. The text is one line, fit to show to a user.
class FormatError : public std::runtime_error {
 public:
  /// For values that a format cannot hold.
  explicit FormatError(const std::string& problem);
  /// "FILE: PROBLEM", for a fault of the file as a whole.
  FormatError(std::string_view file, std::string_view problem);
  /// "FILE: FIELD at byte OFFSET: PROBLEM".
  FormatError(std::string_view file, std::string_view field, std::size_t offset,
              std::string_view problem);
};

}  // namespace myelin::formats
