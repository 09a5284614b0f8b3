// A kernel and the functions that it calls, decoded into one flat list of operations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "sim/isa/forms.hpp"
#include "sim/observer.hpp"
#include "sim/ptx/syntax.hpp"

namespace myelin::sim {

/// A register of a warp, or a constant.
struct alignas(32) Register {
  /// The lanes in which `undefined` is meaningful, and not zero.
  LaneMask tainted = 0;
  /// The load or shuffle that undefined bits last came from.
  const struct Op* origin = nullptr;
  alignas(32) Lanes value = {};
  /// The bits that depend on uninitialised memory.
  Lanes undefined = {};

  std::uint64_t undefined_in(unsigned lane) const {
    return (tainted >> lane & 1) != 0 ? undefined[lane] : 0;
  }
  void taint(unsigned lane, std::uint64_t bits, const Op* from) {
    if (bits == 0) return;
    tainted |= LaneMask{1} << lane;
    undefined[lane] = bits;
    origin = from;
  }
};

/// An index into a warp's registers, or with kConstantSlot set into Program::constants.
using Slot = std::uint32_t;
inline constexpr Slot kConstantSlot = Slot{1} << 31;
inline constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();
inline constexpr std::size_t kMostOutputs = 8;
inline constexpr std::size_t kMostInputs = 24;

/// Where a space starts among generic addresses. No host address is this high.
constexpr std::uint64_t window_of(ptx::Space space) {
  switch (space) {
    case ptx::Space::Shared:
      return std::uint64_t{1} << 60;
    case ptx::Space::Local:
      return std::uint64_t{2} << 60;
    case ptx::Space::Param:
      return std::uint64_t{3} << 60;
    default:
      return 0;
  }
}

constexpr ptx::Space space_of(std::uint64_t generic_address) {
  for (const ptx::Space space : {ptx::Space::Shared, ptx::Space::Local, ptx::Space::Param}) {
    if ((generic_address - window_of(space)) >> 32 == 0) return space;
  }
  return ptx::Space::Global;
}

/// A function's address is this plus its index in its module.
inline constexpr std::uint64_t kFunctionWindow = std::uint64_t{4} << 60;

enum class Special : std::uint8_t {
  Thread,
  BlockSize,
  Block,
  GridSize,
  Lane,
  Warp,
  MostWarps,
  Multiprocessor,
  Multiprocessors,
  LanesEqual,
  LanesBelow,
  LanesUpTo,
  LanesAbove,
  LanesFrom,
  Clock,
  DynamicSharedBytes,
  TotalSharedBytes,
  WorkspaceHigh,
  WorkspaceLow,
  /// The start of the running function's local memory.
  Frame,
};

/// What a warp's lanes compute together, and how a block's barrier reduces a predicate.
enum class Mode : std::uint8_t {
  None,
  ShuffleUp,
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  All,
  Any,
  Uniform,
  Ballot,
  Count,
  MatchAny,
  MatchAll,
  Reduce,
};

/// Operands are in the order they are written, unless a code says otherwise. An address is always
/// inputs[0] + offset.
struct Op {
  enum class Code : std::uint8_t {
    Compute,
    /// `special` with its axis in `detail`, plus `offset`.
    ReadSpecial,
    ActiveMask,
    /// From a fixed `offset` in the kernel's parameters.
    LoadParameter,
    Load,
    Store,
    Atomic,
    LoadMatrix,
    /// Inputs: the source, the destination (plus `destination_offset`), and how many bytes to read.
    AsyncCopy,
    AsyncCommit,
    /// Until at most `detail` groups are pending.
    AsyncWait,
    AsyncWaitAll,
    Fence,
    Sleep,
    /// A prefetch, which has no effect that a program can see.
    Hint,
    /// The member mask is the last input. With Mode::None it is bar.warp.sync.
    Collective,
    /// Inputs: the barrier, the thread count or 0 for all, and a predicate to reduce.
    Barrier,
    BarrierArrive,
    Branch,
    /// To targets[inputs[0]].
    IndexedBranch,
    /// `detail` is an index into Program::calls, and inputs[0] the function's address.
    Call,
    Print,
    AssertFail,
    Return,
    Exit,
    Trap,
    /// `detail` is an index into Program::refusals.
    Unsupported,
  };

  Code code = Code::Exit;
  bool guard_negated = false;
  /// All 32 lanes must run this very operation together. For a barrier, all that are alive.
  bool aligned = false;
  /// It compares values, so one undefined bit in them leaves the result undefined.
  bool compares = false;
  bool is_signed = false;
  bool transposed = false;
  /// The last input of an AsyncCopy is no size, but a predicate that says to read nothing.
  bool ignores_source = false;
  /// The address is relative to Special::Frame.
  bool in_frame = false;
  Mode mode = Mode::None;
  Special special = Special::Lane;
  Slot guard = kNoSlot;
  /// The position in `inputs` of a predicate that is written with '!'.
  std::uint32_t negated_input = kNoSlot;
  std::uint32_t detail = 0;
  decltype(isa::Form::compute) compute = nullptr;
  std::vector<Slot> outputs;
  std::vector<Slot> inputs;
  /// Indices in Program::ops.
  std::vector<std::uint32_t> targets;

  ptx::Space space = ptx::Space::Generic;
  Order order = Order::Weak;
  Scope scope = Scope::Device;
  /// Of one element.
  std::uint32_t bytes = 0;
  std::uint64_t offset = 0;
  std::uint64_t destination_offset = 0;
  /// Of an atomic or a Mode::Reduce.
  isa::AtomicFunction combine = nullptr;
  /// Null for the return that the decoder puts at the end of each function.
  const Site* site = nullptr;
};

inline bool falls_through(const Op& op) {
  const bool leaves = !op.targets.empty() || op.code == Op::Code::Return ||
                      op.code == Op::Code::Exit || op.code == Op::Code::Trap;
  return !leaves || op.guard != kNoSlot;
}

inline bool is_barrier(const Op& op) {
  return op.code == Op::Code::Barrier || op.code == Op::Code::BarrierArrive;
}

/// Whether its undefined bits came from a shuffle, and not from memory.
inline bool is_shuffled(const Register& tainted) {
  return tainted.origin != nullptr && tainted.origin->code == Op::Code::Collective;
}

/// Part of a frame or of shared memory.
struct Extent {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// Where arguments and results lie in a frame: the caller's for a call, the callee's for a routine.
struct Signature {
  std::vector<Extent> arguments;
  std::vector<Extent> results;
};

struct Routine {
  std::uint64_t address = 0;
  std::uint32_t entry = 0;
  std::uint32_t slots = 0;
  std::size_t frame_bytes = 0;
  Signature signature;
};

struct Program {
  std::vector<Op> ops;
  std::vector<Register> constants;
  /// The kernel first. They all number their slots from 0: a call saves the caller's.
  std::vector<Routine> routines;
  std::vector<Signature> calls;
  std::vector<std::string> refusals;
  /// In ascending order, with gaps between them so that an overrun meets no neighbour.
  std::vector<Extent> shared_arrays;
  std::size_t dynamic_shared_offset = 0;
  /// The most that a routine needs.
  std::uint32_t slots = 0;
};

}  // namespace myelin::sim
