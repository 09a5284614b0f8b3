#pragma once

#include <filesystem>
#include <string_view>

namespace myelin::detail {

/// Where a module or helper program lies: in the folder `myelin` beside the library.
std::filesystem::path private_part(std::string_view file_name);

}  // namespace myelin::detail
