// A command's place among the ranks that mpirun started, if it did.
#pragma once

#include "apps/ranks/ranks.hpp"
#include "cli/command.hpp"
#include "runtime/parts.hpp"

namespace myelin::cli {

struct Job {
  std::optional<apps::Ranks> ranks = apps::Ranks::join(detail::private_part("mpi.so"));

  /// Whether this process writes the results.
  bool reports() const { return !ranks || ranks->is_first(); }

  /// A machine's ranks each take a CUDA device of their own, or else its first.
  Context open_context(const Common& common) const {
    const int device = ranks ? ranks->local_rank() : 0;
    if (device != 0 && common.named_backend().value_or(Backend::Cuda) == Backend::Cuda) {
      Context own(ContextOptions{.device = device});
      if (own.backend() == Backend::Cuda) return own;
    }
    return common.open_context();
  }
};

}  // namespace myelin::cli
