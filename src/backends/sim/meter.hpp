#pragma once

#include <memory>
#include <vector>

#include "runtime/meter.hpp"
#include "sim/checks/counters.hpp"
#include "sim/checks/coverage.hpp"

namespace myelin::cuda {

/// Passes the machine's events on to counters that exist only while they are wanted.
class SimMeter final : public detail::Meter, public sim::Observer {
 public:
  void start() override;
  detail::Reading stop() override;
  void feed(std::span<std::uint8_t> counters) override;

  void on_decode(std::span<const sim::Site* const> sites) override;
  void on_launch_begin(const sim::Work& work, const sim::LaunchShape& shape) override;
  void on_instruction(const sim::Site& site, sim::WarpId warp, sim::LaneMask lanes) override;
  bool watches_instructions() const override { return tally_ || !feedback_.empty(); }
  void on_access(const sim::Access& access) override;

 private:
  struct Tally {
    sim::Counters counters;
    sim::Coverage coverage;
    std::map<std::string, std::size_t> dynamic_shared_bytes;
  };

  std::vector<const sim::Site*> sites_;
  std::unique_ptr<Tally> tally_;
  std::span<std::uint8_t> feedback_;
};

}  // namespace myelin::cuda
