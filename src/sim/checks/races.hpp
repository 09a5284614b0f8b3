// Finds races by happens-before, so a race is reported whichever way the schedule let it fall.
#pragma once

#include <memory>

#include "sim/observer.hpp"
#include "sim/report.hpp"

namespace myelin::sim {

/// Adds SharedRace, GlobalRace and StreamRace to `reports`, which must outlive it.
std::unique_ptr<Observer> make_race_detector(Reports& reports);

}  // namespace myelin::sim
