// An op's arguments and results, in a form that tools can store, print and compare.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace myelin::verify {

using Shape = std::vector<std::size_t>;

/// In the order of Tensor::Storage.
enum class Dtype { F32, I8, U8, I32, U32, U64, U16 };

/// "f32", "i8" and so on.
std::string_view to_string(Dtype dtype);
/// Also knows NumPy's names. Throws std::invalid_argument for any other.
Dtype dtype_named(std::string_view name);

/// A row-major array. One with an empty shape is a scalar.
class Tensor {
 public:
  using Storage =
      std::variant<std::vector<float>, std::vector<std::int8_t>, std::vector<std::uint8_t>,
                   std::vector<std::int32_t>, std::vector<std::uint32_t>,
                   std::vector<std::uint64_t>, std::vector<std::uint16_t>>;

  /// Throws std::invalid_argument unless the shape has as many elements as `values`.
  Tensor(Shape shape, Storage values);
  static Tensor zeros(Dtype dtype, Shape shape);
  /// A size or a count.
  static Tensor scalar(std::uint64_t value) { return {{}, std::vector{value}}; }

  Dtype dtype() const { return static_cast<Dtype>(values_.index()); }
  const Shape& shape() const { return shape_; }
  std::size_t size() const;
  std::span<const std::byte> bytes() const;
  std::span<std::byte> bytes();

  /// Throws std::bad_variant_access for another type.
  template <class T>
  const std::vector<T>& values() const {
    return std::get<std::vector<T>>(values_);
  }

  /// Calls `visitor` with a span of the elements.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    return std::visit([&](const auto& values) { return visitor(std::span(values)); }, values_);
  }
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) {
    return std::visit([&](auto& values) { return visitor(std::span(values)); }, values_);
  }

 private:
  Shape shape_;
  Storage values_;
};

/// Arguments or results by name. A missing name throws std::invalid_argument.
struct Values {
  std::map<std::string, Tensor> tensors;
  /// Arguments that name one of a few choices, such as a mode.
  std::map<std::string, std::string> words = {};

  const Tensor& operator[](const std::string& name) const;
  const std::string& word(const std::string& name) const;
  std::size_t scalar(const std::string& name) const {
    return (*this)[name].values<std::uint64_t>().at(0);
  }
};

/// Such as "[3, 131]".
std::string to_string(const Shape& shape);
/// Each array's type and shape, and each scalar's and word's value.
std::string describe(const Values& values);

}  // namespace myelin::verify
