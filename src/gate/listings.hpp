// Reads what git and the compilers write.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace myelin::gate {

/// Of a diff with no context: the lines that are new, and those on both sides of a deletion.
/// Throws std::invalid_argument for a hunk that git cannot have written.
std::set<std::size_t> lines_in_hunks(std::string_view diff);

/// Of a dependency file: the target with its colon, then all that was read to make it.
std::vector<std::string> first_rule(std::string_view text);

}  // namespace myelin::gate
