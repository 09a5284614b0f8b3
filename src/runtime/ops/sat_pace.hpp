// How much of a search goes into one call of sat_step. A call cannot be cut short, so this decides
// how soon a time limit or a request to stop is met. It never changes a path.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace myelin::detail {

/// One walker's work, in steps. A step visits a literal or an occurrence.
struct SatWork {
  std::size_t recount = 1;
  /// The longest clause and the most occurrences. A walk can turn from its cheapest flips to these
  /// at any time, so the clock alone cannot size a call.
  std::size_t dearest_flip = 1;
};

class SatPace {
 public:
  /// The device runs `at_once` walkers side by side, each at very roughly `steps_a_second`.
  SatPace(const SatWork& work, std::size_t at_once, std::size_t steps_a_second)
      : work_(work),
        at_once_(at_once),
        batch_steps_(steps_a_second / kBatchesASecond),
        most_flips_(std::clamp<std::size_t>(steps_a_second / work.dearest_flip, 1, kMostFlips)) {}

  /// The length of the next round. A short one ends soon after a model. A long one spreads the cost
  /// of the recount with which each begins.
  std::uint32_t flips(double seconds_left) const {
    std::uint32_t flips = flips_;
    if (flips * seconds_a_flip_ > seconds_left) {
      flips = static_cast<std::uint32_t>(
          std::max<double>(seconds_left / seconds_a_flip_, kFewestFlips));
    }
    return std::min(flips, most_flips_);
  }

  /// How many walkers of such a round go into one call.
  std::size_t batch(std::uint32_t flips) const {
    const std::size_t steps = work_.recount + flips * work_.dearest_flip;
    return at_once_ * std::max<std::size_t>(1, batch_steps_ / steps);
  }

  void note_round(std::uint32_t flips, double seconds) {
    if (flips == 0) {
      wanted_seconds_ = std::max(kLeastSeconds, kRecounts * seconds);
      return;
    }
    seconds_a_flip_ = seconds / flips;
    if (flips == flips_ && seconds < wanted_seconds_) {
      flips_ = std::min(flips_ * (4 * seconds < wanted_seconds_ ? 8 : 2), most_flips_);
    } else if (seconds > 4 * wanted_seconds_) {
      flips_ = std::max(flips_ / 2, kFewestFlips);
    }
  }

 private:
  static constexpr std::uint32_t kFewestFlips = 32;
  static constexpr std::uint32_t kMostFlips = 1U << 24;
  static constexpr std::size_t kBatchesASecond = 16;
  static constexpr double kLeastSeconds = 0.004;
  static constexpr double kRecounts = 8;

  SatWork work_;
  std::size_t at_once_;
  std::size_t batch_steps_;
  std::uint32_t most_flips_;
  std::uint32_t flips_ = kFewestFlips;
  double wanted_seconds_ = 0;
  double seconds_a_flip_ = 0;
};

}  // namespace myelin::detail
