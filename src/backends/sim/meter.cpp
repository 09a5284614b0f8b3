#include "backends/sim/meter.hpp"

#include <algorithm>
#include <limits>

#include "sim/cudart/registry.hpp"

namespace myelin::cuda {

void SimMeter::start() {
  const auto guard = sim::cudart::lock();
  tally_ = std::make_unique<Tally>();
  tally_->coverage.on_decode(sites_);
}

detail::Reading SimMeter::stop() {
  const auto guard = sim::cudart::lock();
  const std::unique_ptr<Tally> tally = std::move(tally_);
  if (!tally) return {};
  detail::Reading reading{{}, tally->coverage.files()};
  for (const auto& [name, counts] : tally->counters.by_kernel()) {
    reading.kernels[name] = {counts.launches, counts.warp_instructions, counts.global_sectors,
                             counts.bank_conflicts, tally->dynamic_shared_bytes[name]};
  }
  return reading;
}

void SimMeter::feed(std::span<std::uint8_t> counters) {
  const auto guard = sim::cudart::lock();
  feedback_ = counters;
}

void SimMeter::on_decode(std::span<const sim::Site* const> sites) {
  sites_.insert(sites_.end(), sites.begin(), sites.end());
  if (tally_) tally_->coverage.on_decode(sites);
}

void SimMeter::on_launch_begin(const sim::Work& work, const sim::LaunchShape& shape) {
  if (!tally_) return;
  tally_->counters.on_launch_begin(work, shape);
  std::size_t& most = tally_->dynamic_shared_bytes[work.name];
  most = std::max(most, shape.dynamic_shared_bytes);
}

void SimMeter::on_instruction(const sim::Site& site, sim::WarpId warp, sim::LaneMask lanes) {
  if (tally_) {
    tally_->counters.on_instruction(site, warp, lanes);
    tally_->coverage.on_instruction(site, warp, lanes);
  }
  if (feedback_.empty() || lanes == 0) return;
  const bool whole = lanes == std::numeric_limits<sim::LaneMask>::max();
  std::uint8_t& counter =
      feedback_[(2 * std::size_t{site.id} + (whole ? 0 : 1)) % feedback_.size()];
  if (counter != std::numeric_limits<std::uint8_t>::max()) ++counter;
}

void SimMeter::on_access(const sim::Access& access) {
  if (tally_) tally_->counters.on_access(access);
}

}  // namespace myelin::cuda
