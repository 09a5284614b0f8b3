// The formatting of a kernel's printf.
#pragma once

#include <cstdint>
#include <string>

namespace myelin::sim {

/// The memory that a format and its arguments lie in.
class FormatSource {
 public:
  virtual ~FormatSource() = default;
  /// Up to 8 bytes, zero-extended.
  virtual std::uint64_t read(std::uint64_t address, std::uint32_t bytes) = 0;
  std::string read_string(std::uint64_t address);
};

struct Formatted {
  std::string text;
  /// How many it used, which is what a kernel's printf returns.
  std::uint32_t arguments = 0;
};

/// The arguments lie one after another, each aligned to its size.
Formatted format(FormatSource& source, std::uint64_t format_address, std::uint64_t arguments);

}  // namespace myelin::sim
