#include "formats/lines.hpp"

#include <algorithm>

#include "formats/error.hpp"

namespace myelin::formats {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

void append_utf8(std::string& text, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const char32_t lead = more == 0 ? 0 : 0xFF80U >> more;
  text += static_cast<char>(lead | (code >> (6 * more)));
  for (int left = more; left-- > 0;) {
    text += static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3F));
  }
}

}  // namespace

Lines::Lines(InputFile& file) : file_(&file), rest_(as_text(file.source().bytes)) {
  big_endian_ = rest_.starts_with("\xFE\xFF");
  if (big_endian_ || rest_.starts_with("\xFF\xFE")) {
    unit_bytes_ = 2;
    rest_.remove_prefix(unit_bytes_);
    if (rest_.size() % 2 != 0) {
      throw FormatError(file.source().name,
                        "it is UTF-16, but ends in half a character; is the file cut short?");
    }
  } else if (rest_.starts_with(kUtf8Mark)) {
    rest_.remove_prefix(kUtf8Mark.size());
  }
  // Spreadsheets on a Mac may end lines with a bare carriage return.
  if (find('\n') >= rest_.size() - std::min(rest_.size(), unit_bytes_)) line_end_ = '\r';
  if (find(line_end_) >= rest_.size()) line_end_ = '\n';
}

char16_t Lines::unit_at(std::size_t offset) const {
  const auto byte = [&](bool second) {
    return static_cast<unsigned char>(rest_[offset + (second ? 1 : 0)]);
  };
  return static_cast<char16_t>(byte(big_endian_) | byte(!big_endian_) << 8);
}

std::size_t Lines::find(char character) const {
  const std::string_view near = rest_.substr(0, kMaxLineBytes);
  std::size_t offset = 0;
  if (unit_bytes_ == 1) {
    offset = std::min(near.find(character), near.size());
  } else {
    while (offset < near.size() && unit_at(offset) != static_cast<char16_t>(character)) offset += 2;
  }
  return offset == kMaxLineBytes ? std::string_view::npos : offset;
}

std::string_view Lines::decode(std::size_t size) {
  const auto is_half = [](char32_t unit, char32_t first) { return (unit & 0xFC00) == first; };
  decoded_.clear();
  for (std::size_t offset = 0; offset < size; offset += 2) {
    char32_t code = unit_at(offset);
    if (is_half(code, 0xD800) && offset + 2 < size && is_half(unit_at(offset + 2), 0xDC00)) {
      offset += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit_at(offset) & 0x3FF);
    }
    append_utf8(decoded_, code);
  }
  return decoded_;
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  ++number_;
  const std::size_t size = find(line_end_);
  if (size == std::string_view::npos) fail(number_, "it passes the limit of 64 MiB for a line");
  std::string_view line = unit_bytes_ == 1 ? rest_.substr(0, size) : decode(size);
  rest_.remove_prefix(std::min(size + unit_bytes_, rest_.size()));
  file_->count_read(size + unit_bytes_);
  while (line.ends_with('\r') || line.ends_with('\n')) line.remove_suffix(1);
  return line;
}

void Lines::fail(std::size_t line, const std::string& problem) const {
  throw FormatError(file_->source().name, "line " + std::to_string(line) + ": " + problem);
}

}  // namespace myelin::formats
