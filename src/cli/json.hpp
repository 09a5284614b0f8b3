#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace myelin::cli {

using Json = nlohmann::ordered_json;

/// Text that is not UTF-8, such as some file names, gets replacement characters.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline void print(const Json& value) { std::cout << dump(value, 2) << '\n'; }

}  // namespace myelin::cli
