// Vectors in .npy, .fvecs, .bvecs and index files.
#include <algorithm>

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

}  // namespace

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
