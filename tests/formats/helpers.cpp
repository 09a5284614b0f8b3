#include "helpers.hpp"

#include <fstream>
#include <iterator>
#include <random>

#include "formats/error.hpp"

namespace myelin::test {

std::string padded(std::string bytes, std::size_t alignment) {
  bytes.resize(ceil_div(bytes.size(), alignment) * alignment);
  return bytes;
}

std::string patched(std::string bytes, std::size_t offset, const std::string& patch) {
  return bytes.replace(offset, patch.size(), patch);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string to_string(const formats::Bytes& bytes) { return std::string(formats::as_text(bytes)); }

formats::Source source_of(const std::string& bytes) { return {formats::as_bytes(bytes), "f"}; }

formats::Weights load(const std::string& file, const formats::LoadOptions& options) {
  return formats::load_weights(source_of(file), options);
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const formats::FormatError& error) {
    return error.what();
  }
  return "accepted";
}

std::string load_refusal(const std::string& file, const formats::LoadOptions& options) {
  return refusal_of([&] { load(file, options); });
}

void check_prefixes_are_refused(const std::string& file,
                                const std::function<void(const std::string&)>& read) {
  REQUIRE(refusal_of([&] { read(file); }) == "accepted");
  for (std::size_t length = 0; length < file.size(); ++length) {
    const std::string refusal = refusal_of([&] { read(file.substr(0, length)); });
    CAPTURE(length, refusal);
    REQUIRE(refusal.starts_with("f: "));
    REQUIRE(refusal.find(" at byte ") > std::string("f: ").size());
    REQUIRE_THAT(refusal, mentions(" at byte "));
  }
}

Trits random_trits(std::size_t count) {
  std::mt19937 random(count);
  Trits trits(count);
  for (int& trit : trits) trit = static_cast<int>(random() % 3) - 1;
  return trits;
}

TernaryMatrix matrix_of(const TernaryShape& shape, const Trits& trits) {
  TernaryMatrix matrix{shape, std::vector<std::uint32_t>(shape.rows * shape.words_per_row()), {}};
  for (std::size_t index = 0; index < trits.size(); ++index) {
    const std::size_t column = index % shape.columns;
    const std::uint32_t code = trits[index] < 0 ? 2 : trits[index];
    matrix.words[index / shape.columns * shape.words_per_row() + column / 16] |=
        code << (2 * (column % 16));
  }
  while (matrix.scales.size() < shape.rows * shape.groups_per_row()) {
    matrix.scales.push_back(static_cast<float>(matrix.scales.size() + 1));
  }
  return matrix;
}

Trits trits_of(const TernaryMatrix& matrix) {
  const TernaryShape& shape = matrix.shape;
  Trits trits;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t column = 0; column < shape.columns; ++column) {
      const std::uint32_t word = matrix.words.at(row * shape.words_per_row() + column / 16);
      const std::uint32_t code = word >> (2 * (column % 16));
      trits.push_back(static_cast<int>(code & 1) - static_cast<int>((code >> 1) & 1));
    }
  }
  const TernaryMatrix clean = matrix_of(shape, trits);
  CHECK(matrix.words == clean.words);
  CHECK(matrix.scales.size() == clean.scales.size());
  return trits;
}

void write_file(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace myelin::test
