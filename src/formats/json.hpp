// JSON inside files. This header is slow to compile: include it only from .cpp files.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "formats/field.hpp"

namespace myelin::formats {

/// The object that `text`, at `field`, holds. Its size and depth are limited, to bound memory.
nlohmann::json parse_json_object(std::string_view text, const Field& field);

/// Null if `object` is no object, or has no such key.
const nlohmann::json& member(const nlohmann::json& object, const char* key);

}  // namespace myelin::formats
