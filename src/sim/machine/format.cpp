#include "sim/machine/format.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>

namespace myelin::sim {
namespace {

template <class Value>
std::string host_format(const std::string& specification, Value value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  std::string text(std::max(length, 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

class Formatter {
 public:
  Formatter(FormatSource& source, std::uint64_t arguments) : source_(source), next_(arguments) {}

  std::uint32_t used() const { return used_; }

  /// `modifiers` is what stands between the '%' and the conversion's letter.
  std::string convert(std::string_view modifiers, char letter) {
    if (letter == '%') return "%";
    std::string specification = "%";
    bool wide = false;
    for (const char modifier : modifiers) {
      if (modifier == '*') {
        specification += std::to_string(static_cast<int>(take(4)));
      } else if (is_one_of(modifier, "lzjt")) {
        wide = true;
      } else if (modifier != 'h' || is_one_of(letter, "diouxX")) {
        specification += modifier;
      }
    }
    if (is_one_of(letter, "aAeEfFgG")) {
      return host_format(specification + letter, std::bit_cast<double>(take(8)));
    }
    if (letter == 's') {
      const std::uint64_t address = take(8);
      const std::string text = address == 0 ? "(null)" : source_.read_string(address);
      return host_format(specification + letter, text.c_str());
    }
    if (letter == 'p') return host_format(specification.insert(1, "#") + "llx", take(8));
    if (!is_one_of(letter, "cdiouxX")) return "%" + std::string(modifiers) + letter;
    if (wide && letter != 'c') return host_format(specification + "ll" + letter, take(8));
    return host_format(specification + letter, static_cast<unsigned>(take(4)));
  }

 private:
  unsigned long long take(std::uint32_t bytes) {
    const std::uint64_t address = (next_ + bytes - 1) / bytes * bytes;
    next_ = address + bytes;
    ++used_;
    return source_.read(address, bytes);
  }

  FormatSource& source_;
  std::uint64_t next_;
  std::uint32_t used_ = 0;
};

}  // namespace

std::string FormatSource::read_string(std::uint64_t address) {
  std::string text;
  while (const std::uint64_t letter = read(address + text.size(), 1)) {
    text += static_cast<char>(letter);
  }
  return text;
}

Formatted format(FormatSource& source, std::uint64_t format_address, std::uint64_t arguments) {
  const std::string pattern = source.read_string(format_address);
  Formatter formatter(source, arguments);
  std::string text;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::size_t letter = rest.find_first_not_of("-+ #0123456789.*hlzjt", 1);
    if (rest.front() == '%' && letter != std::string_view::npos) {
      text += formatter.convert(rest.substr(1, letter - 1), rest[letter]);
      rest.remove_prefix(letter + 1);
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return {text, formatter.used()};
}

}  // namespace myelin::sim
