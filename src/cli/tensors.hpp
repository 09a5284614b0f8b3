// Arrays as the command line takes and gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <myelin/verify/values.hpp>

#include "formats/npy.hpp"

namespace myelin::cli {

/// A number or a nested JSON list. "nan", "inf" and "-inf" may be quoted or bare.
/// Throws std::invalid_argument, naming the place, for a ragged list or a value that does not fit.
verify::Tensor parse_tensor(const std::string& text, verify::Dtype dtype);

/// The file's own type if it is among `choices`, and else the first of them. But where that is
/// unsigned, floats take f32 and negative integers i32, if those are choices.
verify::Dtype dtype_for(const formats::NpyArray& array, const std::vector<verify::Dtype>& choices);
bool holds_floats(const formats::NpyArray& array);
verify::Tensor read_tensor(const formats::NpyArray& array, verify::Dtype dtype);

/// Nested JSON lists. A float has the fewest digits that give it back, -0 keeps its sign, and NaN
/// and the infinities are strings.
std::string to_json_text(const verify::Tensor& tensor);
/// A line for each row, or for each element of a vector.
std::string to_rows(const verify::Tensor& tensor, char separator);
/// As to_rows writes it.
std::string float_text(float value);

/// What parts the columns in a text file with this extension.
std::optional<char> separator_for(const std::string& extension);

/// Text for a name that ends in .json, .csv, .tsv or .txt, and .npy for any other.
formats::Bytes encode_for(const std::string& path, const verify::Tensor& tensor);

/// Throws for a name that promises a format which encode_for does not write.
void check_array_name(const std::string& path);

/// Small files can ask for a product that fills the memory. Throws for one past the limit.
void check_product_size(std::size_t rows, std::size_t inner, std::size_t columns);

}  // namespace myelin::cli
