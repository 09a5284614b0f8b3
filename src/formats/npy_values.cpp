// The values of an .npy file, converted to the type that the caller needs.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "formats/binary.hpp"
#include "formats/half.hpp"
#include "formats/npy.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

/// Holds every value of every dtype, so a conversion through it rounds only once.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

Exact decode_little_endian(Dtype dtype, ByteView bytes) {
  switch (dtype) {
    case Dtype::Bool:
      return load<std::uint8_t>(bytes) != 0 ? 1 : 0;
    case Dtype::Int8:
      return load<std::int8_t>(bytes);
    case Dtype::Int16:
      return load<std::int16_t>(bytes);
    case Dtype::Int32:
      return load<std::int32_t>(bytes);
    case Dtype::Int64:
      return load<std::int64_t>(bytes);
    case Dtype::Uint8:
      return load<std::uint8_t>(bytes);
    case Dtype::Uint16:
      return load<std::uint16_t>(bytes);
    case Dtype::Uint32:
      return load<std::uint32_t>(bytes);
    case Dtype::Uint64:
      return load<std::uint64_t>(bytes);
    case Dtype::Float16:
      return half_to_float(load<std::uint16_t>(bytes));
    case Dtype::Float32:
      return load<float>(bytes);
    case Dtype::Float64:
      return load<double>(bytes);
    case Dtype::LongDouble:
      break;
  }
  return load<long double>(bytes);
}

Exact decode(const NpyHeader& header, ByteView bytes) {
  if (!header.big_endian) return decode_little_endian(header.dtype, bytes);
  std::array<std::byte, sizeof(Exact)> swapped{};
  std::copy_n(bytes.rbegin(), std::min(bytes.size(), swapped.size()), swapped.begin());
  return decode_little_endian(header.dtype, swapped);
}

template <class T>
std::optional<T> narrow(Exact value) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto rounded = static_cast<T>(value);
    if (std::isinf(rounded) && std::isfinite(value)) return std::nullopt;
    return rounded;
  } else {
    const bool in_range =
        value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max();
    if (!in_range || static_cast<T>(value) != value) return std::nullopt;
    return static_cast<T>(value);
  }
}

/// Visits an array's elements in row-major order, and knows where the file has each.
class Walk {
 public:
  /// The array has an element `first`.
  Walk(const NpyHeader& header, std::size_t first)
      : shape_(header.shape),
        index_(shape_.size()),
        strides_(shape_.size()),
        offset_(header.data_offset) {
    std::size_t stride = dtype_size(header.dtype);
    for (std::size_t step = 0; step < shape_.size(); ++step) {
      const std::size_t axis = header.fortran_order ? step : shape_.size() - 1 - step;
      strides_[axis] = stride;
      stride *= shape_[axis];
    }
    for (std::size_t axis = shape_.size(); axis-- > 0; first /= shape_[axis]) {
      index_[axis] = first % shape_[axis];
      offset_ += index_[axis] * strides_[axis];
    }
  }

  void advance() {
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) return;
      offset_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
  }

  const Shape& index() const { return index_; }
  std::size_t offset() const { return offset_; }

 private:
  Shape shape_;
  Shape index_;
  std::vector<std::size_t> strides_;
  std::size_t offset_;
};

[[noreturn]] void refuse_value(Source source, const Walk& walk, Exact value, Dtype from, Dtype to) {
  const Field field{source.name, "element " + shape_text(walk.index()), walk.offset()};
  const bool fractional = std::isfinite(value) && value != std::trunc(value);
  const std::string_view problem =
      fractional ? "is not a whole number, as needed for" : "does not fit";
  // The fewest digits that identify a value depend on its own type.
  if (from == Dtype::Float16 || from == Dtype::Float32) {
    field.fail("{} {} {}", static_cast<float>(value), problem, dtype_name(to));
  }
  if (from == Dtype::Float64)
    field.fail("{} {} {}", static_cast<double>(value), problem, dtype_name(to));
  field.fail("{:.21g} {} {}", value, problem, dtype_name(to));
}

}  // namespace

template <NpyElement T>
void NpyArray::read(std::size_t first, std::span<T> values) const {
  if (values.empty()) return;
  const std::size_t size = dtype_size(dtype());
  if (dtype() == kDtypeOf<T> && !header_.big_endian && !header_.fortran_order) {
    std::memcpy(values.data(), &source_.bytes[header_.data_offset + first * size],
                values.size_bytes());
    return;
  }

  Walk walk(header_, first);
  for (T& value : values) {
    const Exact exact = decode(header_, source_.bytes.subspan(walk.offset(), size));
    const std::optional<T> narrowed = narrow<T>(exact);
    if (!narrowed) refuse_value(source_, walk, exact, dtype(), kDtypeOf<T>);
    value = *narrowed;
    walk.advance();
  }
}

template <NpyElement T>
std::vector<T> NpyArray::as() const {
  std::vector<T> values((source_.bytes.size() - header_.data_offset) / dtype_size(dtype()));
  read<T>(0, values);
  return values;
}

template void NpyArray::read(std::size_t, std::span<float>) const;
template std::vector<float> NpyArray::as() const;
template std::vector<std::int8_t> NpyArray::as() const;
template std::vector<std::uint8_t> NpyArray::as() const;
template std::vector<std::uint16_t> NpyArray::as() const;
template std::vector<std::int32_t> NpyArray::as() const;
template std::vector<std::uint32_t> NpyArray::as() const;
template std::vector<std::uint64_t> NpyArray::as() const;

}  // namespace myelin::formats
