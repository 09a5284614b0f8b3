// The mutants that can change no result, each with the reason why. docs/mutation.md has the format.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace myelin::mutation {

/// Reasons by id.
using Waivers = std::map<std::string, std::string>;

/// Throws std::invalid_argument, naming the line.
Waivers parse_waivers(std::string_view text);

}  // namespace myelin::mutation
