// Vectors in .npy, .fvecs, .bvecs, binary word2vec and index files.
#include <algorithm>
#include <charconv>
#include <optional>

#include "formats/binary.hpp"
#include "formats/error.hpp"
#include "formats/npy.hpp"
#include "formats/similarity/index_format.hpp"
#include "formats/similarity/readers.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

class NpyVectors final : public VectorFile {
 public:
  explicit NpyVectors(std::unique_ptr<InputFile> file)
      : file_(std::move(file)), array_(file_->source()) {
    const Shape& shape = array_.shape();
    if (shape.empty() || shape.size() > 2) {
      throw FormatError(
          file_->source().name,
          "vectors must be [rows, dim] or [dim], but the shape is " + shape_text(shape));
    }
    facts_ = {std::string(file_->source().name), "npy", shape.size() == 2 ? shape[0] : 1,
              shape.back()};
    facts_.dim_place = "shape " + shape_text(shape);
  }

  void read(std::size_t first, std::span<float> values) override {
    array_.read(first * dim(), values);
    file_->count_read(values.size() * dtype_size(array_.dtype()));
  }

 private:
  std::unique_ptr<InputFile> file_;
  NpyArray array_;
};

class IndexVectors final : public VectorFile {
 public:
  explicit IndexVectors(std::unique_ptr<InputFile> file)
      : file_(std::move(file)), keys_(parse_index(*file_)) {
    facts_ = {std::string(file_->source().name), "index", keys_.count, keys_.dim};
  }

  void read(std::size_t first, std::span<float> values) override {
    std::ranges::copy(keys_.bytes.subspan(first * dim() * sizeof(float), values.size_bytes()),
                      std::as_writable_bytes(values).begin());
    file_->count_read(values.size_bytes());
  }

 private:
  std::unique_ptr<InputFile> file_;
  StoredKeys keys_;
};

/// Each row is its dimension as an int32, then its values.
class VecsVectors final : public VectorFile {
 public:
  VecsVectors(std::unique_ptr<InputFile> file, bool of_bytes)
      : file_(std::move(file)), source_(file_->source()), of_bytes_(of_bytes) {
    facts_ = {std::string(source_.name), of_bytes ? "bvecs" : "fvecs"};
    const Field first{source_.name, "dimension of row 0", 0};
    const auto dim = load<std::int32_t>(bytes_at(source_, first, kDimBytes));
    if (dim < 1 || static_cast<std::size_t>(dim) > kMaxVectorDim) {
      first.fail("{} is not from 1 to 2^20; is this a little-endian .{} file?", dim, facts_.format);
    }
    facts_.dim = dim;
    facts_.dim_place = "row 0";
    row_bytes_ = kDimBytes + facts_.dim * (of_bytes ? 1 : sizeof(float));

    for (std::size_t offset = 0; offset < source_.bytes.size(); offset += row_bytes_) {
      check_row(offset);
      file_->count_read(row_bytes_);
      ++facts_.rows;
    }
  }

  void read(std::size_t first, std::span<float> values) override {
    for (std::size_t row = first; !values.empty(); ++row, values = values.subspan(dim())) {
      const ByteView bytes = source_.bytes.subspan(row * row_bytes_, row_bytes_).subspan(kDimBytes);
      if (of_bytes_) {
        std::ranges::transform(bytes, values.begin(),
                               [](std::byte byte) { return std::to_integer<std::uint8_t>(byte); });
      } else {
        std::memcpy(values.data(), bytes.data(), bytes.size());
      }
      file_->count_read(row_bytes_);
    }
  }

 private:
  static constexpr std::size_t kDimBytes = sizeof(std::int32_t);

  void check_row(std::size_t offset) const {
    const auto row = [&] { return Field{source_.name, "row " + std::to_string(rows()), offset}; };
    const std::size_t left = source_.bytes.size() - offset;
    if (left >= kDimBytes) {
      const auto own = load<std::int32_t>(source_.bytes, offset);
      if (static_cast<std::size_t>(own) != dim()) {
        row().fail("its dimension is {}, but that of row 0 is {}", own, dim());
      }
    }
    if (left < row_bytes_) fail_cut_short(source_, row(), row_bytes_);
  }

  std::unique_ptr<InputFile> file_;
  Source source_;
  bool of_bytes_;
  std::size_t row_bytes_ = 0;
};

/// The line "ROWS DIM".
struct Word2vecHeader {
  std::size_t rows = 0;
  std::size_t dim = 0;
  std::size_t bytes = 0;

  static std::optional<Word2vecHeader> of(std::string_view text) {
    Word2vecHeader header;
    const char* const end = text.data() + text.size();
    const char* at = text.data();
    const auto take = [&](std::size_t& number, char follower) {
      const auto result = std::from_chars(at, end, number);
      if (result.ec != std::errc() || result.ptr == end || *result.ptr != follower) return false;
      at = result.ptr + 1;
      return true;
    };
    if (!take(header.rows, ' ') || !take(header.dim, '\n') || header.dim > kMaxVectorDim) return {};
    header.bytes = at - text.data();
    return header;
  }
};

/// Each row is a word, a space and float32s. The original tool adds a line break, and gensim none.
class Word2vecVectors final : public VectorFile {
 public:
  Word2vecVectors(std::unique_ptr<InputFile> file, const Word2vecHeader& header)
      : file_(std::move(file)), source_(file_->source()), start_(header.bytes), next_(start_) {
    facts_ = {std::string(source_.name), "word2vec", header.rows, header.dim, true};
    facts_.dim_place = "line 1";
    if (rows() != 0) go_to(rows() - 1);
    if (next_ != source_.bytes.size()) {
      Field{source_.name, "word2vec's binary format", next_}.fail(
          "its header promises {}, but more follows", counted(rows(), "row"));
    }
    facts_.notes.push_back(facts_.name + ": " + counted(rows(), "row") + " of " +
                           counted(dim(), "number") + ", in word2vec's binary format");
  }

  void read(std::size_t first, std::span<float> values) override {
    for (std::size_t row = first; !values.empty(); ++row, values = values.subspan(dim())) {
      go_to(row);
      std::memcpy(values.data(), values_.data(), values_.size());
    }
  }

  std::string word(std::size_t row) override {
    go_to(row);
    return std::string(word_);
  }

 private:
  void go_to(std::size_t row) {
    if (row + 1 < rows_passed_) {
      next_ = start_;
      rows_passed_ = 0;
    }
    for (; rows_passed_ <= row; ++rows_passed_) take_row();
  }

  void take_row() {
    const std::string_view rest = as_text(source_.bytes).substr(next_);
    word_ = rest.substr(0, rest.find(' '));
    std::size_t size = word_.size() + 1 + dim() * sizeof(float);
    if (size > rest.size()) {
      const std::string name =
          "row " + std::to_string(rows_passed_) + " of word2vec's binary format";
      fail_cut_short(source_, {source_.name, name, next_}, size);
    }
    values_ = source_.bytes.subspan(next_ + word_.size() + 1, dim() * sizeof(float));
    if (rest.substr(size).starts_with('\n')) ++size;
    next_ += size;
    file_->count_read(size);
  }

  std::unique_ptr<InputFile> file_;
  Source source_;
  std::size_t start_;
  std::size_t next_;
  /// The last of them has `word_` and `values_`.
  std::size_t rows_passed_ = 0;
  std::string_view word_;
  ByteView values_;
};

}  // namespace

bool looks_like_binary_word2vec(std::string_view text, std::string_view extension) {
  const std::string_view start = text.substr(0, 4096);
  const auto header = Word2vecHeader::of(start);
  const std::size_t word_end = header ? start.find(' ', header->bytes) : std::string_view::npos;
  if (!header || word_end == std::string_view::npos) return false;
  if (extension == ".bin") return true;
  // As text, a number takes two bytes or more.
  return std::ranges::any_of(start.substr(word_end + 1, 2 * header->dim), [](unsigned char byte) {
    return byte > '~' || (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r');
  });
}

std::unique_ptr<VectorFile> open_binary_word2vec(std::unique_ptr<InputFile> file) {
  const auto header = Word2vecHeader::of(as_text(file->source().bytes));
  if (!header) throw FormatError(file->source().name, "it does not start with a line ROWS DIM");
  return std::make_unique<Word2vecVectors>(std::move(file), *header);
}

std::unique_ptr<VectorFile> open_npy_vectors(std::unique_ptr<InputFile> file) {
  return std::make_unique<NpyVectors>(std::move(file));
}

std::unique_ptr<VectorFile> open_index_vectors(std::unique_ptr<InputFile> file) {
  return std::make_unique<IndexVectors>(std::move(file));
}

std::unique_ptr<VectorFile> open_vecs(std::unique_ptr<InputFile> file, bool of_bytes) {
  return std::make_unique<VecsVectors>(std::move(file), of_bytes);
}

}  // namespace myelin::formats
