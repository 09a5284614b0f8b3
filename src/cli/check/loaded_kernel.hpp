// A user's kernel in this process, and the check of one input on it.
#pragma once

#include <filesystem>
#include <string>

#include <myelin/kernel.hpp>
#include <myelin/verify/op_list.hpp>

namespace myelin::cli {

enum class HeldTo { Bits, Bound };

struct Finding {
  enum class Kind : char {
    Passed,
    /// The kernel declined the buffers that were moved, and passed on aligned ones.
    PassedAligned,
    /// The op has no result element for this input.
    PassedEmpty,
    Declined,
    // The rest are faults. Shrinking keeps to one kind.
    WrongResult,
    Damage,
    Error,
    Crash,
  };

  Kind kind = Kind::Passed;
  /// The fault, or the reason for declining.
  std::string text = {};

  bool is_fault() const { return kind >= Kind::WrongResult; }
};

class LoadedKernel {
 public:
  /// Runs the library's initialisers. The op must outlive this object.
  LoadedKernel(const std::filesystem::path& library, Backend backend, const verify::Op& op,
               HeldTo held_to);

  /// Runs the input on bare buffers, and on guarded ones with each poison, aligned and not. On the
  /// simulator the seed picks the schedule and the device.
  Finding check(const verify::Values& arguments, std::uint64_t seed) const;

  /// After some errors a GPU fails every later call of the process.
  bool device_is_lost() const;

 private:
  using Entry = const char* (*)(kernel::Call&);

  static Entry load(const std::filesystem::path& library, Backend backend);
  Finding run(const verify::Values& arguments, const verify::Values& expected,
              verify::Placement placement) const;
  Finding judge(const verify::Values& arguments, const verify::Values& expected,
                const verify::Values& results) const;

  // Before the context, which uses the simulator's runtime that loading brings in.
  Entry entry_;
  Context context_;
  const verify::Op& op_;
  HeldTo held_to_;
};

}  // namespace myelin::cli
