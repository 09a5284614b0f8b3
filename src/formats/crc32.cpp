#include "formats/crc32.hpp"

#include <array>
#include <cstring>

namespace myelin::formats {
namespace {

constexpr std::uint32_t kPolynomial = 0xEDB88320;
constexpr std::size_t kStep = sizeof(std::uint64_t);

/// [n][b] is the remainder of the byte b with n zero bytes after it.
constexpr auto kRemainders = [] {
  std::array<std::array<std::uint32_t, 256>, kStep> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder >> 1) ^ (remainder & 1) * kPolynomial;
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32(ByteView bytes, std::uint32_t before) {
  std::uint32_t remainder = ~before;
  for (; bytes.size() >= kStep; bytes = bytes.subspan(kStep)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), kStep);
    word ^= remainder;
    remainder = 0;
    for (std::size_t i = 0; i < kStep; ++i) {
      remainder ^= kRemainders[kStep - 1 - i][(word >> (8 * i)) & 0xFF];
    }
  }
  for (const std::byte byte : bytes) {
    remainder = (remainder >> 8) ^
                kRemainders[0][(remainder ^ std::to_integer<std::uint32_t>(byte)) & 0xFF];
  }
  return ~remainder;
}

}  // namespace myelin::formats
