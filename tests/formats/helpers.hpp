// Builds files byte by byte, and looks at what the readers make of them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "formats/ternary/weights.hpp"
#include "support/catch.hpp"

namespace myelin::test {

using formats::Shape;
using Trits = std::vector<int>;

/// The little-endian bytes of the values, one after another.
template <class... Ts>
std::string raw(Ts... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

inline std::string u32(std::uint32_t value) { return raw(value); }
inline std::string u64(std::uint64_t value) { return raw(value); }
inline std::string counted(const std::string& text) { return u64(text.size()) + text; }
std::string padded(std::string bytes, std::size_t alignment = 32);
std::string patched(std::string bytes, std::size_t offset, const std::string& patch);
/// With the first `from`, which must be there, changed to `to`.
std::string replaced(std::string text, const std::string& from, const std::string& to);
std::string to_string(const formats::Bytes& bytes);

/// Named "f".
formats::Source source_of(const std::string& bytes);
formats::Weights load(const std::string& file, const formats::LoadOptions& options = {});

/// The text of the FormatError that `action` throws, or "accepted".
std::string refusal_of(const std::function<void()>& action);
std::string load_refusal(const std::string& file, const formats::LoadOptions& options = {});
/// Every proper prefix of `file` must be refused, with a field and an offset.
void check_prefixes_are_refused(const std::string& file,
                                const std::function<void(const std::string&)>& read);

Trits random_trits(std::size_t count);
/// Also checks the sizes, and that no reserved code or stray padding is there.
Trits trits_of(const TernaryMatrix& matrix);
/// The scales are 1, 2, 3 and so on.
TernaryMatrix matrix_of(const TernaryShape& shape, const Trits& trits);

void write_file(const std::filesystem::path& path, const std::string& bytes);
std::string read_file(const std::filesystem::path& path);

}  // namespace myelin::test
