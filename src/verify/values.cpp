#include <myelin/verify/values.hpp>

#include <array>

#include "verify/text.hpp"

namespace myelin::verify {
namespace {

struct DtypeNames {
  std::string_view own;
  std::string_view numpy;
};

constexpr std::array<DtypeNames, std::variant_size_v<Tensor::Storage>> kNames{{{"f32", "float32"},
                                                                               {"i8", "int8"},
                                                                               {"u8", "uint8"},
                                                                               {"i32", "int32"},
                                                                               {"u32", "uint32"},
                                                                               {"u64", "uint64"},
                                                                               {"u16", "uint16"}}};

std::size_t element_count(const Shape& shape) {
  constexpr std::size_t kMostElements = std::size_t{1} << 54;
  std::size_t count = 1;
  for (const std::size_t size : shape) {
    if (__builtin_mul_overflow(count, size, &count) || count > kMostElements) {
      reject("the shape ", to_string(shape), " passes the limit of 2^54 elements");
    }
  }
  return count;
}

template <std::size_t Index = 0>
Tensor::Storage zeros_of(std::size_t index, std::size_t count) {
  if constexpr (Index + 1 < kNames.size()) {
    if (index != Index) return zeros_of<Index + 1>(index, count);
  }
  return Tensor::Storage(std::in_place_index<Index>, count);
}

}  // namespace

std::string_view to_string(Dtype dtype) { return kNames.at(static_cast<std::size_t>(dtype)).own; }

Dtype dtype_named(std::string_view name) {
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i].own || name == kNames[i].numpy) return static_cast<Dtype>(i);
  }
  reject("there is no type '", name, "'; the types are ", join(kNames, ", ", &DtypeNames::own));
}

Tensor::Tensor(Shape shape, Storage values) : shape_(std::move(shape)), values_(std::move(values)) {
  if (element_count(shape_) != size()) {
    reject(size(), " elements do not have the shape ", to_string(shape_));
  }
}

Tensor Tensor::zeros(Dtype dtype, Shape shape) {
  // A few small arguments can ask for a result of any size, and a harness holds several copies.
  if (element_count(shape) > kMostResultElements) {
    reject("a result of the shape ", to_string(shape), " passes the limit of 2^30 elements");
  }
  Storage values = zeros_of(static_cast<std::size_t>(dtype), element_count(shape));
  return {std::move(shape), std::move(values)};
}

std::size_t Tensor::size() const {
  return visit([](auto values) { return values.size(); });
}
std::span<const std::byte> Tensor::bytes() const {
  return visit([](auto values) { return std::as_bytes(values); });
}
std::span<std::byte> Tensor::bytes() {
  return visit([](auto values) { return std::as_writable_bytes(values); });
}

const Tensor& Values::operator[](const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) reject(name, " is missing");
  return found->second;
}

const std::string& Values::word(const std::string& name) const {
  const auto found = words.find(name);
  if (found == words.end()) reject(name, " is missing");
  return found->second;
}

std::string to_string(const Shape& shape) { return "[" + join(shape, ", ") + "]"; }

std::string describe(const Values& values) {
  std::vector<std::string> parts;
  parts.reserve(values.tensors.size() + values.words.size());
  for (const auto& [name, tensor] : values.tensors) {
    parts.push_back(
        tensor.shape().empty()
            ? tensor.visit([&key = name](auto value) { return concat(key, '=', +value[0]); })
            : concat(name, '=', to_string(tensor.dtype()), to_string(tensor.shape())));
  }
  for (const auto& [name, word] : values.words) parts.push_back(concat(name, '=', word));
  return join(parts, " ");
}

}  // namespace myelin::verify
