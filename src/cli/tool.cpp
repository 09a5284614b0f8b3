#include <myelin/tool.hpp>

#include "cli/program.hpp"

namespace myelin {

int tool_main(int argc, const char* const* argv, const verify::OpList& ops) {
  const cli::Program program{argc > 0 ? argv[0] : "tool", "Checks this project's ops with myelin.",
                             cli::op_commands(ops)};
  return cli::run_program(program, argc, argv);
}

}  // namespace myelin
