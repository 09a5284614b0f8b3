// PTX as it is written. The parser knows the grammar, and nothing of what an instruction means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace myelin::sim::ptx {

/// Input that the simulator cannot run. The text names the cause and the place.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Space { Generic, Register, Param, Global, Const, Shared, Local };

struct Operand {
  enum class Kind {
    /// A register, special register (with its ".x"), variable, function or label, plus `value`.
    Name,
    Integer,
    /// `value` holds the bits of a float (0f...), or of a double (0d... and decimals).
    Float,
    Double,
    /// [name + value], or [value] if the name is empty.
    Address,
    /// {a, b}
    Vector,
    /// a|b
    Pair,
    /// (a, b), in a call.
    List,
    /// _
    Sink,
  };
  Kind kind = Kind::Sink;
  std::string name = {};
  std::uint64_t value = 0;
  /// !p
  bool negated = false;
  std::vector<Operand> parts = {};
};

/// `file` is a key of Module::files. Line 0 is no place.
struct Position {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

struct Instruction {
  /// Such as "ld.global.nc.v4.u32".
  std::string mnemonic;
  std::vector<Operand> operands;
  /// The predicate after '@', if there is one.
  std::string guard;
  bool guard_negated = false;
  /// Its own line first, then each call that it was inlined at. Empty without -lineinfo.
  std::vector<Position> positions;
  std::uint32_t ptx_line = 0;
};

/// A register range such as %r<5> is one variable for each of its names.
struct Variable {
  std::string name;
  Space space = Space::Register;
  /// Of an element, such as "b32" or "pred".
  std::string type;
  /// Of the whole. 0 for an extern array of no size: dynamic shared memory.
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  /// One Integer, Float, Double or Name an element, flat. A Name stands for an address, and
  /// generic(name) is a Name with `negated` set.
  std::vector<Operand> initializer = {};
};

/// Braces are gone: a name declared inside them has been made unique in its function.
struct Function {
  std::string name;
  bool is_kernel = false;
  /// False for one that is only declared, such as vprintf.
  bool has_body = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::vector<Variable> variables;
  std::vector<Instruction> body;
  /// Index in `body`.
  std::map<std::string, std::size_t> labels;
  /// The labels of each .branchtargets list.
  std::map<std::string, std::vector<std::string>> branch_targets;
  /// The product of .maxntid or .reqntid, or 0.
  std::size_t most_threads = 0;
};

struct Module {
  /// 80 for sm_80.
  int target = 0;
  std::map<std::uint32_t, std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;
};

/// Throws Unsupported.
Module parse(std::string_view text);

/// The PTX in what nvcc passes to __cudaRegisterFatBinary. Throws Unsupported, with the flags that
/// are needed, if it is compressed or absent.
std::string ptx_of_fat_binary(const void* wrapper);

}  // namespace myelin::sim::ptx
