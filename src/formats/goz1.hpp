// The GOZ1 container, versions 1 to 3.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/stored_tensor.hpp"

namespace myelin::formats {

inline constexpr std::string_view kGoz1Magic = "GOZ1";
inline constexpr std::string_view kGoz1TernaryType = "GOZ1";

struct Goz1Tensor {
  /// Its type is kGoz1TernaryType or "F16".
  StoredTensor stored;
  /// Version 1 has none.
  std::optional<float> scale;
};

std::vector<Goz1Tensor> parse_goz1(Source source);

}  // namespace myelin::formats
