// The operands that go into probes, and the digests of what comes out. The fixture depends on every
// bit of them, so they come from mt19937_64 alone, which the C++ standard fixes.
#include <algorithm>
#include <bit>
#include <limits>
#include <random>

#include "probes.hpp"

namespace myelin::sim::hardware {
namespace {

using Engine = std::mt19937_64;
using U64 = std::uint64_t;

U64 pick(Engine& engine, std::initializer_list<U64> choices) {
  return choices.begin()[engine() % choices.size()];
}

U64 draw_integer(Engine& engine, unsigned bits) {
  const U64 any = engine();
  const U64 power = U64{1} << engine() % bits;
  const U64 top = U64{1} << (bits - 1);
  const U64 nudge = engine() % 3 - 1;
  const U64 tie = power + (power >> pick(engine, {8, 11, 24, 53}));
  return pick(engine, {any, any, any, any % power, any % 72, any % 72, any % 300, nudge,
                       top + nudge, power + nudge, nudge - power, tie + nudge}) &
         low_bits(bits);
}

U64 draw_float(Engine& engine, Value type) {
  const U64 top = low_bits(type.exponent_bits);
  const U64 bias = top / 2;
  const U64 any = engine();
  // Where an integer type or a narrower float ends.
  const U64 above = bias + pick(engine, {7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127});
  const U64 below = bias - pick(engine, {14, 15, 24, 25, 126, 127, 149, 150});
  const U64 near = bias - 4 + any % 16;
  const U64 exponent =
      pick(engine, {0, 0, 1, 1, bias - 1, bias, top - 1, top, above, below, near, near, near, any});
  const U64 bits = engine();
  const U64 cut = engine() % type.fraction_bits;
  const U64 fraction = pick(
      engine, {0, 0, 1, ~U64{0}, ~U64{1}, bits, bits, bits, (bits | 1) << cut, ~U64{0} << cut});
  return (engine() & 1) << (type.float_bits() - 1) | (exponent & top) << type.fraction_bits |
         (fraction & low_bits(type.fraction_bits));
}

U64 draw(Engine& engine, Value type) {
  if (type.bits == 1) return engine() & 1;
  if (type.exponent_bits == 0) return draw_integer(engine, std::max(type.bits, 16U));
  U64 word = 0;
  for (unsigned at = 0; at < type.bits; at += type.float_bits()) {
    word |= draw_float(engine, type) << at;
  }
  return word;
}

/// A product or quotient within a few ulps of FLT_MIN, where flushing and rounding meet.
void aim_at_least_normal(Engine& engine, bool divides, std::span<U64> set) {
  const auto second =
      static_cast<std::uint32_t>((divides ? 0x3f800000 : 0x3f000000) + engine() % 0x800000);
  const float least = std::numeric_limits<float>::min();
  const auto scale = std::bit_cast<float>(second);
  set[0] = std::bit_cast<std::uint32_t>(divides ? least * scale : least / scale) + engine() % 3 - 1;
  set[0] |= (engine() & 1) << 31;
  set[1] = second;
  if (set.size() > 2) set[2] = pick(engine, {0, 0x80000000, 1, 0x80800000});
}

/// Moves operands to where PTX defines the result.
void keep_defined(const Probe& probe, std::span<U64> set) {
  const std::string_view name = probe.name;
  const Value first = probe.inputs[0];
  if ((name.starts_with("div") || name.starts_with("rem")) && first.exponent_bits == 0) {
    const bool overflows = set[0] == U64{1} << (first.bits - 1) && set[1] == low_bits(first.bits);
    if (set[1] == 0 || overflows) set[1] = 3;
  }
  if (name.starts_with("bfe") || name.starts_with("bfi.")) {
    for (U64& amount : set.last(2)) amount &= 255;
  }
}

U64 with_one_nan(U64 word, Value type) {
  if (type.exponent_bits == 0) return word;
  const U64 magnitude = low_bits(type.float_bits() - 1);
  const U64 infinity = low_bits(type.exponent_bits) << type.fraction_bits;
  for (unsigned at = 0; at < type.bits; at += type.float_bits()) {
    if ((word >> at & magnitude) > infinity) word |= low_bits(type.float_bits()) << at;
  }
  return word;
}

}  // namespace

Words operands_of(const Probe& probe) {
  Engine engine(hash_of(probe.name));
  const std::vector<Value>& types = probe.inputs;
  const bool paired = types.size() > 1 && types[0].bits == types[1].bits;
  Words words(kSets * types.size());
  for (std::size_t index = 0; index < kSets; ++index) {
    const std::span<U64> set = std::span(words).subspan(index * types.size(), types.size());
    for (std::size_t i = 0; i < set.size(); ++i) set[i] = draw(engine, types[i]);
    const U64 choice = engine() % 16;
    if (paired && choice == 0) set[1] = set[0];
    if (paired && choice == 1) set[1] = set[0] ^ U64 { 1 } << (types[0].bits - 1);
    if (paired && choice >= 14 && types[1].fraction_bits == 23) {
      aim_at_least_normal(engine, probe.name.starts_with("div"), set);
    }
    keep_defined(probe, set);
  }
  return words;
}

std::string canonical_bytes(const Probe& probe, const Words& results) {
  std::string bytes;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Value type = probe.outputs[i % probe.outputs.size()];
    const U64 word = with_one_nan(results[i] & low_bits(type.bits), type);
    for (unsigned at = 0; at < type.bytes(); ++at) bytes += static_cast<char>(word >> 8 * at);
  }
  return bytes;
}

/// FNV-1a.
std::uint64_t hash_of(std::string_view bytes) {
  U64 hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string digest_of(std::string_view bytes) { return std::to_string(hash_of(bytes)); }

}  // namespace myelin::sim::hardware
