#pragma once

#include <string_view>
#include <vector>

namespace myelin::webgpu {

/// Names, numbers and single marks, as parts of `source`. Comments and blanks are left out.
std::vector<std::string_view> tokens_of(std::string_view source);

struct Position {
  std::size_t line;
  std::size_t column;
};

/// Of a part of `source`, from 1. Columns count characters of UTF-8.
Position position_of(std::string_view part, std::string_view source);

}  // namespace myelin::webgpu
