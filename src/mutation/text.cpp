#include "mutation/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iomanip>
#include <system_error>

#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::mutation {
namespace {

constexpr std::string_view kSpaces = " \t\r\f\v";

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 14> chunk{};
  while (file) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > kMostTextBytes)
      throw formats::FormatError(path.string(), "it is longer than the limit of 64 MiB");
  }
  if (!file.eof()) {
    throw formats::FormatError(path.string(),
                               "cannot be read: " + std::generic_category().message(errno));
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(kSpaces));
  text = trimmed(text.substr(word.size()));
  return word;
}

void require_version_1(std::string_view version, std::size_t index) {
  if (version == "1") return;
  refuse_line(index, "the version is ", formats::in_quotes(version),
              ", but this release reads only version 1");
}

Hash& Hash::add(std::string_view bytes) {
  for (const char byte : bytes) value_ = (value_ ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
  return *this;
}

std::string Hash::hex(int digits) const {
  // Folded, since the last bytes reach only the lower bits.
  const std::string all = concat(std::hex, std::setfill('0'), std::setw(16), value_ ^ value_ >> 32);
  return all.substr(all.size() - static_cast<std::size_t>(digits));
}

}  // namespace myelin::mutation
