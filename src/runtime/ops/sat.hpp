// The SAT family's ops as backends receive them: checked, and on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <myelin/sat_types.hpp>

namespace myelin::ops {

/// A table with all that a warp's flip needs to know of a clause, so that it waits for memory once
/// and not four times. Each lane has a word for each literal: the literal in its low half, and in
/// its high half the lane's own among that variable's occurrences.
struct ClauseCards {
  static constexpr std::size_t kLanes = 32;
  static constexpr std::size_t kLiterals = 4;
  static constexpr std::size_t kWords = kLanes * kLiterals;
  /// Of clauses and variables together. More would not fit in a half, nor in shared memory.
  static constexpr std::size_t kMostItems = 32767;

  static constexpr std::uint32_t kNoOccurrence = 0xFFFF;
  /// Also fills the card of a clause with too many literals, or a variable that occurs too often.
  static constexpr std::uint32_t kNoLiteral = 0xFFFFFFFF;
};

/// A prepared formula. No clause repeats a literal, but a tautology is kept as x, x, -x, -x with no
/// occurrences: it always has two true literals, so it is never false and no flip breaks it.
struct SatLists {
  std::uint32_t variables;
  std::uint32_t clauses;
  /// Only for a GPU, and only if the formula is small enough.
  const std::uint32_t* cards;
  /// Where each clause's literals and each variable's occurrences begin, and the last ones end.
  const std::uint32_t* clause_starts;
  const std::uint32_t* literals;
  const std::uint32_t* variable_starts;
  const std::uint32_t* occurrences;
  /// probSAT's, for each break count.
  const std::uint32_t* weights;
};

/// What a walker counts afresh at the start of a call, and keeps up from flip to flip. These are
/// offsets in words. The clauses' tallies come first.
///
/// The false clauses are a bitmap, under a tree of counts that finds the r-th of them. Nodes 0 to
/// fan - 1 are its top, and the children of node n start at fan x (n + 1).
struct WalkerLayout {
  static constexpr std::uint32_t kLeafClauses = 64;
  static constexpr std::uint32_t kWarpFan = 32;
  static constexpr std::uint32_t kCpuFan = 8;

  std::uint32_t bitmap;
  std::uint32_t nodes;
  std::uint32_t breaks;
  std::uint32_t values;
  std::uint32_t words;
  /// The node that counts the first kLeafClauses clauses.
  std::uint32_t first_leaf;

  static constexpr WalkerLayout of(const SatLists& lists, std::uint32_t tally_words,
                                   std::uint32_t fan) {
    const auto padded = [](std::size_t count, std::uint32_t unit) {
      return static_cast<std::uint32_t>(ceil_div(count, unit) * unit);
    };
    const std::size_t leaves = ceil_div(lists.clauses, kLeafClauses);
    WalkerLayout layout{};
    for (std::uint32_t width = fan; width < leaves; width *= fan) layout.first_leaf += width;
    layout.bitmap = padded(lists.clauses * tally_words, 2);
    layout.nodes = layout.bitmap + padded(2 * leaves, 2);
    layout.breaks = layout.nodes + layout.first_leaf + padded(leaves, fan);
    layout.values = layout.breaks + lists.variables;
    layout.words = padded(layout.values + sat_words(lists.variables), 2);
    return layout;
  }
};

/// Room for the walkers that are under way at one time, with tallies of two words.
struct SatWorkspace {
  std::size_t slots;
  std::size_t slot_bytes;

  static constexpr SatWorkspace of(const SatLists& lists, std::size_t walkers) {
    constexpr std::size_t kMostSlots = 2048;
    constexpr std::size_t kMostBytes = std::size_t{1} << 30;
    constexpr std::size_t kLineBytes = 128;
    const std::size_t words =
        std::max({WalkerLayout::of(lists, 2, WalkerLayout::kWarpFan).words,
                  WalkerLayout::of(lists, 2, WalkerLayout::kCpuFan).words, 1U});
    const std::size_t bytes = ceil_div(words * sizeof(std::uint32_t), kLineBytes) * kLineBytes;
    return {std::min(walkers, std::clamp<std::size_t>(kMostBytes / bytes, 1, kMostSlots)), bytes};
  }
  constexpr std::size_t bytes() const { return slots * slot_bytes; }
};

/// There is at least one variable.
struct SatInitialize {
  static constexpr std::string_view kName = "sat_initialize";
  std::uint32_t variables;
  std::uint32_t attempt;
  SatWalkers walkers;
  std::uint32_t* assignments;
};

/// `to` may be `from`.
struct SatStep {
  static constexpr std::string_view kName = "sat_step";
  SatLists lists;
  SatWalkers walkers;
  SatFlips flips;
  const std::uint32_t* from;
  std::uint32_t* to;
  std::int32_t* scores;
  std::int32_t* lowest_scores;
  std::uint32_t* lowest_flips;
};

/// `flags` may be null.
struct SatScores {
  static constexpr std::string_view kName = "sat_scores";
  SatLists lists;
  const std::uint32_t* assignments;
  std::size_t walkers;
  std::int32_t* scores;
  std::uint8_t* flags;
};

/// Never empty.
struct SatCheck {
  static constexpr std::string_view kName = "sat_check";
  const std::int32_t* scores;
  std::size_t walkers;
  std::uint8_t* solved;
};

struct SatFindBest {
  static constexpr std::string_view kName = "sat_best";
  const std::int32_t* scores;
  std::uint32_t walkers;
  std::int32_t* score;
  std::int32_t* walker;
};

/// There is at least one variable.
struct SatExtract {
  static constexpr std::string_view kName = "sat_extract";
  const std::uint32_t* assignments;
  std::uint32_t variables;
  std::uint32_t walkers;
  const std::int32_t* walker;
  std::uint8_t* values;
};

}  // namespace myelin::ops
