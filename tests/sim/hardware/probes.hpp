// Small kernels that a card and the simulator both run, and the record of what they gave.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace myelin::sim::hardware {

inline constexpr unsigned kBlocks = 8;
inline constexpr unsigned kThreads = 256;
/// Each thread takes one set of operands.
inline constexpr std::size_t kSets = std::size_t{kBlocks} * kThreads;
inline constexpr std::string_view kFixtureHeader = "myelin hardware results 1";

/// One 64-bit word for each operand of each set, a set after another.
using Words = std::vector<std::uint64_t>;

/// What each kernel takes.
struct Parameters {
  void* in;
  void* out;
  std::uint64_t word = 0x89abcdef'f1e2d3c4;
  alignas(16) std::array<std::uint64_t, 2> words = {0x9a8b7c6d'5e4fb1a2, 0x13243546'd7e8f980};
};

struct Value {
  /// 1 for a predicate.
  unsigned bits = 32;
  /// Both 0 unless it is a float, or a pair of floats.
  unsigned exponent_bits = 0;
  unsigned fraction_bits = 0;

  unsigned float_bits() const { return 1 + exponent_bits + fraction_bits; }
  unsigned bytes() const { return (bits + 7) / 8; }
};

struct Probe {
  std::string name;
  /// Computes %d0... from %a0..., or writes at [%out] itself if `stores` is set.
  std::string body;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  bool stores = false;
};

/// A change to a probe or to its operands needs a new fixture, from a card.
std::vector<Probe> all_probes();
/// Loads, stores and atomics in every space, of which all_probes() takes those that it lacks.
std::vector<Probe> memory_probes();
std::string kernel_name(const Probe& probe);
std::string module_of(std::span<const Probe> probes);
Words operands_of(const Probe& probe);
/// Each result in its own width, low byte first, with one pattern for every NaN.
std::string canonical_bytes(const Probe& probe, const Words& results);
std::string digest_of(std::string_view bytes);

inline std::uint64_t low_bits(unsigned count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }
std::uint64_t hash_of(std::string_view bytes);

}  // namespace myelin::sim::hardware
