// What instructions compute, for those that are a pure function of a warp's registers.
// Memory, control flow, and instructions that depend on which lanes take part are the machine's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace myelin::sim {

inline constexpr unsigned kWarpSize = 32;
/// Bit i stands for lane i.
using LaneMask = std::uint32_t;
/// One register of a warp. Only the low bits of an operand's width mean anything on input. Outputs
/// are zero-extended, but for a signed integer narrower than 32 bits, which is sign-extended to 32.
/// A predicate is 0 or 1.
using Lanes = std::array<std::uint64_t, kWarpSize>;

namespace isa {

struct Type {
  enum class Kind { Predicate, Bits, Unsigned, Signed, Float };
  Kind kind = Kind::Bits;
  unsigned bits = 32;
};

struct Form {
  /// Computes all 32 lanes, and is defined on any bits: it never traps. The caller sees to it that
  /// the host's FPU is in its default mode: round to nearest, with subnormals and without traps.
  /// An output may be the same register as an input. `detail` is the member below.
  void (*compute)(Lanes* const* outputs, const Lanes* const* inputs,
                  std::uint32_t detail) = nullptr;
  std::uint32_t detail = 0;
  /// The operands in the order they are written, with vectors and pairs flattened.
  std::vector<Type> outputs;
  std::vector<Type> inputs;
  /// The carry flag is then one more predicate, after the written outputs or inputs.
  bool writes_carry = false;
  bool reads_carry = false;
  /// Each lane's result depends on other lanes (mma), so all 32 must take part.
  bool whole_warp = false;
  /// False where PTX does not fix the bits: .approx, float mma, and a mul or add with no rounding
  /// modifier, which ptxas may fuse.
  bool exact = true;
};

/// `outputs` counts the parts of the first operand, and `inputs` those of all the others.
/// Nothing if the instruction is not of this kind, or has a modifier that is not modelled.
std::optional<Form> find_form(std::string_view mnemonic, std::size_t outputs, std::size_t inputs);

/// The value that atom or red leaves in memory. `operation` is such as "add" or "cas", `type` such
/// as "u32" or "f16x2", and `c` is for cas alone. Null if it is not modelled. An f32 add flushes
/// subnormals, as it does in global memory. The FPU must be in its default mode.
using AtomicFunction = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);
AtomicFunction find_atomic(std::string_view operation, std::string_view type);

}  // namespace isa
}  // namespace myelin::sim
