// What a command with several outputs checks of their names, before it starts its work.
#pragma once

#include <string>
#include <vector>

namespace myelin::cli {

/// Throws unless each can be written, and is neither an input nor another of the outputs.
void check_output_names(const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs);

/// Whether the file is where standard output goes, under any name. /dev/null never is.
bool is_standard_output(const std::string& path);

}  // namespace myelin::cli
