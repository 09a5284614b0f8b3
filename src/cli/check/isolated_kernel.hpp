// A user's kernel in a process of its own, which is replaced whenever it can no longer be trusted.
#pragma once

#include <optional>

#include "cli/check/build.hpp"
#include "cli/check/loaded_kernel.hpp"
#include "cli/check/worker.hpp"
#include "cli/command.hpp"

namespace myelin::cli {

/// The backend that `verify` would take, found without starting CUDA in this process.
KernelTarget probe_target(const Common& common);

class IsolatedKernel {
 public:
  /// The op must outlive this object.
  IsolatedKernel(std::filesystem::path library, Backend backend, const verify::Op& op,
                 HeldTo held_to)
      : library_(std::move(library)), backend_(backend), op_(op), held_to_(held_to) {}

  Finding check(const verify::Values& arguments, std::uint64_t seed);

  /// Whether the kernel's own output is dropped, as it is while an input is shrunk.
  void set_quiet(bool quiet);
  /// How many processes it has taken so far.
  std::size_t starts() const { return starts_; }

 private:
  Worker& worker();

  std::filesystem::path library_;
  Backend backend_;
  const verify::Op& op_;
  HeldTo held_to_;
  bool quiet_ = false;
  std::size_t starts_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace myelin::cli
