#include "cli/tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using verify::Dtype;
using verify::Tensor;

formats::Dtype npy_dtype(Dtype dtype) {
  return Tensor::zeros(dtype, {0}).visit([]<class T>(std::span<T>) {
    return formats::kDtypeOf<T>;
  });
}

template <class T>
std::string number_text(T value, bool as_json) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) {
      const std::string word = std::isnan(value) ? "nan" : fmt::format("{}", value);
      return as_json ? '"' + word + '"' : word;
    }
    // Without a point, JSON readers take -0 for the integer 0.
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  } else {
    return fmt::format("{}", +value);
  }
}

template <class T>
void append_list(std::string& text, std::span<const T>& rest, std::span<const std::size_t> shape) {
  if (shape.empty()) {
    text += number_text(rest.front(), true);
    rest = rest.subspan(1);
    return;
  }
  text += '[';
  for (std::size_t i = 0; i < shape.front(); ++i) {
    if (i != 0) text += ", ";
    append_list(text, rest, shape.subspan(1));
  }
  text += ']';
}

}  // namespace

Dtype dtype_for(const formats::NpyArray& array, const std::vector<Dtype>& choices) {
  const auto own = std::ranges::find(choices, array.dtype(), npy_dtype);
  if (own != choices.end()) return *own;
  const auto offers = [&](Dtype dtype) { return std::ranges::count(choices, dtype) != 0; };
  if (holds_floats(array)) return offers(Dtype::F32) ? Dtype::F32 : choices.front();
  const auto has_negative = [&] {
    return std::ranges::any_of(array.as<float>(), [](float value) { return value < 0; });
  };
  return choices.front() == Dtype::U32 && offers(Dtype::I32) && has_negative() ? Dtype::I32
                                                                               : choices.front();
}

bool holds_floats(const formats::NpyArray& array) {
  return array.dtype() >= formats::Dtype::Float16;
}

Tensor read_tensor(const formats::NpyArray& array, Dtype dtype) {
  return Tensor::zeros(dtype, {0}).visit([&]<class T>(std::span<T>) {
    return Tensor(array.shape(), array.as<T>());
  });
}

std::string to_json_text(const Tensor& tensor) {
  std::string text;
  tensor.visit([&](auto values) { append_list(text, values, tensor.shape()); });
  return text;
}

std::string to_rows(const Tensor& tensor, char separator) {
  const std::size_t columns = tensor.shape().size() < 2 ? 1 : tensor.shape().back();
  std::string text;
  tensor.visit([&](auto values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      text += number_text(values[i], false) + ((i + 1) % columns == 0 ? '\n' : separator);
    }
  });
  return text;
}

std::string float_text(float value) { return number_text(value, false); }

std::optional<char> separator_for(const std::string& extension) {
  if (extension == ".csv") return ',';
  if (extension == ".tsv") return '\t';
  if (extension == ".txt") return ' ';
  return std::nullopt;
}

void check_array_name(const std::string& path) {
  const std::string extension = formats::extension_of(path);
  if (extension == ".npz" || extension == ".safetensors" || extension == ".gguf") {
    throw formats::FormatError(
        path, "an array is written as .npy, .csv, .tsv, .txt or .json, not as " + extension);
  }
}

void check_product_size(std::size_t rows, std::size_t inner, std::size_t columns) {
  const int most_bits = inner == 0 ? 24 : 30;
  if (columns != 0 && rows > (std::size_t{1} << most_bits) / columns) {
    throw std::invalid_argument(
        fmt::format("a result of [{}, {}] passes the limit of 2^{} elements{}", rows, columns,
                    most_bits, inner == 0 ? " for empty inputs" : ""));
  }
}

formats::Bytes encode_for(const std::string& path, const Tensor& tensor) {
  const std::string extension = formats::extension_of(path);
  const auto as_file = [](const std::string& text) {
    const formats::ByteView bytes = formats::as_bytes(text);
    return formats::Bytes(bytes.begin(), bytes.end());
  };
  if (extension == ".json") return as_file(to_json_text(tensor) + '\n');
  if (const auto separator = separator_for(extension)) return as_file(to_rows(tensor, *separator));
  return formats::encode_npy(npy_dtype(tensor.dtype()), tensor.shape(), tensor.bytes());
}

}  // namespace myelin::cli
