// Files of vectors. The first byte picks what the user says of the file, and the rest is the file.
#include "formats/similarity/vectors.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "files.hpp"
#include "formats/text.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  constexpr std::array kHints = {
      "",       "fvecs",  "bvecs",         "header",    "no-header",         "labels",
      "commas", "blanks", "decimal-comma", "no-labels", "tabs,header,labels"};
  if (source.bytes.size() < 2) return;
  const char* hints = kHints[std::to_integer<std::size_t>(source.bytes[0]) % 16 % kHints.size()];
  source.bytes = source.bytes.subspan(1);
  const auto file = formats::open_vectors(std::make_unique<formats::InputFile>(source),
                                          formats::parse_vector_hints("--as", hints));
  const std::size_t rows = file->rows();
  const std::size_t dim = file->dim();
  require(rows * dim <= source.bytes.size(), "each value takes a byte of the file");

  std::vector<float> whole(rows * dim);
  file->read(0, whole);
  std::vector<float> one(dim);
  // Text starts again for each step back, so a few will do.
  for (std::size_t row = rows; row-- > rows - std::min<std::size_t>(rows, 4);) {
    const std::string word = formats::json_string(file->word(row));
    require(formats::printable(word) == word, "a word in JSON is printable");
    file->read(row, one);
    require(std::memcmp(one.data(), &whole[row * dim], dim * sizeof(float)) == 0,
            "a row is the same in any order of reading");
  }
}
