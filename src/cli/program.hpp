// A program made of commands: ours, or a downstream project's.
#pragma once

#include "cli/command.hpp"

namespace myelin::cli {

struct Program {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
};

/// The commands that work on any list of ops. The list must outlive them.
std::vector<Command> op_commands(const verify::OpList& ops);

/// Runs the command that the words name. Returns the exit code, for an exception too.
int run_program(const Program& program, int argc, const char* const* argv);

}  // namespace myelin::cli
