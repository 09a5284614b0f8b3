// What a manifest says about the build and the machine.
#pragma once

#include <vector>

#include <myelin/context.hpp>

#include "budget/manifest.hpp"

namespace myelin::cli {

/// No rows, and the facts that this process knows by itself.
budget::Manifest describe_build(const Context& context);

/// Adds what git and nvidia-smi say, where they are there.
void ask_tools(budget::Manifest& manifest);

/// What ptxas reported of this build's kernels for sm_90. Empty if they were not built for it.
std::vector<budget::Row> kernel_resources();

budget::User current_user();

}  // namespace myelin::cli
