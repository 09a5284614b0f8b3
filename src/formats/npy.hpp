// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/source.hpp"

namespace myelin::formats {

enum class Dtype {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  Uint8,
  Uint16,
  Uint32,
  Uint64,
  Float16,
  Float32,
  Float64,
  LongDouble,
};

/// NumPy's name, such as "float32".
std::string_view dtype_name(Dtype dtype);
std::size_t dtype_size(Dtype dtype);

/// The types that arrays are read as.
template <class T>
concept NpyElement =
    std::same_as<T, float> || std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t> ||
    std::same_as<T, std::uint16_t> || std::same_as<T, std::int32_t> ||
    std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>;

template <NpyElement T>
inline constexpr Dtype kDtypeOf = std::same_as<T, float>           ? Dtype::Float32
                                  : std::same_as<T, std::int8_t>   ? Dtype::Int8
                                  : std::same_as<T, std::uint8_t>  ? Dtype::Uint8
                                  : std::same_as<T, std::uint16_t> ? Dtype::Uint16
                                  : std::same_as<T, std::int32_t>  ? Dtype::Int32
                                  : std::same_as<T, std::uint32_t> ? Dtype::Uint32
                                                                   : Dtype::Uint64;

/// What a file's header says, checked against the file's size.
struct NpyHeader {
  Dtype dtype = Dtype::Float32;
  Shape shape;
  bool big_endian = false;
  bool fortran_order = false;
  std::size_t data_offset = 0;
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

NpyHeader parse_npy_header(Source source);

/// An array in a file. Everything here throws FormatError on bad input.
class NpyArray {
 public:
  /// `source` must outlive the array.
  explicit NpyArray(Source source) : source_(source), header_(parse_npy_header(source)) {}
  explicit NpyArray(const std::filesystem::path& path)
      : file_(std::make_shared<InputFile>(path)),
        source_(file_->source()),
        header_(parse_npy_header(source_)) {}

  /// Empty for a scalar.
  const Shape& shape() const { return header_.shape; }
  Dtype dtype() const { return header_.dtype; }

  /// The values in row-major order. An integer T refuses a value that it cannot hold exactly; float
  /// rounds to nearest, and refuses a finite value that would become infinite.
  template <NpyElement T>
  std::vector<T> as() const;
  /// The same for a part of them, from element `first` on, which must lie inside the array.
  template <NpyElement T>
  void read(std::size_t first, std::span<T> values) const;

 private:
  std::shared_ptr<const InputFile> file_;
  Source source_;
  NpyHeader header_;
};

/// What comes before the values in a version 1 file.
Bytes encode_npy_header(Dtype dtype, const Shape& shape);

/// A version 1 file. `values` are little-endian and in row-major order.
Bytes encode_npy(Dtype dtype, const Shape& shape, ByteView values);

template <NpyElement T>
Bytes encode_npy(const Shape& shape, const std::vector<T>& values) {
  return encode_npy(kDtypeOf<T>, shape, std::as_bytes(std::span(values)));
}

}  // namespace myelin::formats
