// Files of vectors, read a few rows at a time. Everything here throws FormatError on bad input.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input_file.hpp"

namespace myelin::formats {

inline constexpr std::size_t kMaxVectorDim = std::size_t{1} << 20;

/// What the user says about a file. The rest is found from its name and content.
struct VectorHints {
  /// What messages tell the user to pass, such as "--keys-as".
  std::string option;
  /// ".fvecs" or ".bvecs".
  std::optional<std::string> extension = {};
  /// A space stands for any run of blanks.
  std::optional<char> separator = {};
  std::optional<bool> header = {};
  std::optional<bool> labels = {};
  std::optional<bool> decimal_comma = {};
};

/// From a list such as "no-header,labels". Throws std::invalid_argument.
VectorHints parse_vector_hints(const std::string& option, std::string_view list);

struct VectorFacts {
  std::string name;
  /// "npy", "fvecs", "bvecs", "index", "word2vec" (the binary one) or "text".
  std::string format;
  std::size_t rows = 0;
  std::size_t dim = 1;
  bool has_words = false;
  /// How the file was read, where there was any choice. The user should see them.
  std::vector<std::string> notes = {};
  /// Where its dimension can be seen, such as "line 3". May be empty.
  std::string dim_place = {};
};

/// Rows are read fastest in rising order: text starts again from its top to go back.
class VectorFile {
 public:
  VectorFile() = default;
  VectorFile(const VectorFile&) = delete;
  VectorFile& operator=(const VectorFile&) = delete;
  virtual ~VectorFile() = default;

  const VectorFacts& facts() const { return facts_; }
  std::size_t rows() const { return facts_.rows; }
  std::size_t dim() const { return facts_.dim; }

  /// Fills `values` with whole rows, from row `first` on. The file must have them.
  virtual void read(std::size_t first, std::span<float> values) = 0;
  /// Any bytes. Empty if the file has no words.
  virtual std::string word(std::size_t /*row*/) { return {}; }

 protected:
  VectorFacts facts_;
};

/// Checks the file's shape from end to end. Its values are checked as they are read.
std::unique_ptr<VectorFile> open_vectors(std::unique_ptr<InputFile> file, const VectorHints& hints);

/// Hands `count` rows from row `first` on to `use`, a few megabytes at a time.
void read_in_pieces(VectorFile& file, std::size_t first, std::size_t count,
                    const std::function<void(std::span<const float>)>& use);

/// Refuses more keys than an int32 can count.
void require_indexable(const VectorFile& keys);

}  // namespace myelin::formats
