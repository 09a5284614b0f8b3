// Finds races by happens-before, so the two accesses need not have run close together.
//
// Two accesses race if they share a byte, one writes, they are not both strong (volatile, relaxed,
// acquire, release or atomic), and nothing orders them. Barriers order accesses, and so does a
// strong write after a fence that is seen by a strong read before a fence. Release and acquire
// stand for those fences. Running in step, as the lanes of a warp often do, orders nothing.
//
// It lets these pass on purpose:
// - An atomic needs no fence after it to acquire. The usual "last block sums the parts" has none.
// - A fence, release or acquire of one lane counts for its whole warp.
// - Two strong accesses never race, even if one has block scope and the other is in another block.
// - Past 512 warps in a launch, a block takes over the clock of one that has ended. Its release
//   then also releases that block's accesses. This keeps clocks from growing with the grid.
// - Of the unordered reads of a byte it keeps the latest, and the one whose thread is farthest from
//   it. A write that flags or partial barriers order after just those two is not reported.
// - The write of a cp.async counts as made at its wait.
//
// It sees no values, so two plain writes of the same value are a race.
#pragma once

#include <memory>

#include "sim/observer.hpp"
#include "sim/report.hpp"

namespace myelin::sim {

/// Adds SharedRace, GlobalRace and StreamRace to `reports`, which must outlive it.
std::unique_ptr<Observer> make_race_detector(Reports& reports);

}  // namespace myelin::sim
