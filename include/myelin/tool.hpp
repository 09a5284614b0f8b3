// myelin's commands for a project's own ops. Link myelin::tool. See docs/extending.md.
#pragma once

#include <myelin/verify/op_list.hpp>

namespace myelin {

/// The body of a `main` that has the commands verify, run, check, mutate and bench for these ops.
/// Returns the exit code. Some commands start the program again, so it must build the same list
/// each time.
int tool_main(int argc, const char* const* argv, const verify::OpList& ops);

}  // namespace myelin
