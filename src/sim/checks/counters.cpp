#include "sim/checks/counters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "sim/checks/lanes.hpp"

namespace myelin::sim {
namespace {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kBankBytes = 4;
constexpr unsigned kBanks = 32;

/// The distinct units of `unit_bytes` that the accesses of `lanes` start in, held in `room`.
std::span<const std::uint64_t> distinct_units(const Access& access, LaneMask lanes,
                                              unsigned unit_bytes, Lanes& room) {
  const int shift = std::countr_zero(unit_bytes);
  auto end = room.begin();
  checks::for_each_bit(lanes, [&](unsigned lane) { *end++ = access.addresses[lane] >> shift; });
  if (!std::is_sorted(room.begin(), end)) std::sort(room.begin(), end);
  return {room.begin(), std::unique(room.begin(), end)};
}

/// A pass serves 128 bytes: a warp's words, half a warp's 64-bit accesses, or a quarter's 128-bit
/// ones. Accesses are aligned, so two that share any bank share their first.
unsigned bank_conflicts(const Access& access) {
  const unsigned lanes_a_pass = kBanks * kBankBytes / std::max(access.bytes, kBankBytes);
  const LaneMask first_pass = checks::kWholeWarp >> (kWarpSize - lanes_a_pass);
  unsigned conflicts = 0;
  for (unsigned lane = 0; lane < kWarpSize; lane += lanes_a_pass) {
    Lanes room;
    std::array<std::uint8_t, kBanks> words_in_bank = {};
    std::uint8_t passes = 1;
    for (const std::uint64_t word :
         distinct_units(access, access.lanes & (first_pass << lane), kBankBytes, room)) {
      passes = std::max(passes, ++words_in_bank[word % kBanks]);
    }
    conflicts += passes - 1;
  }
  return conflicts;
}

}  // namespace

void Counters::on_launch_begin(const Work& work, const LaunchShape& /*shape*/) {
  running_ = &by_kernel_[work.name];
  ++running_->launches;
}

void Counters::on_instruction(const Site& /*site*/, WarpId /*warp*/, LaneMask lanes) {
  ++running_->warp_instructions;
  running_->lane_instructions += std::popcount(lanes);
}

void Counters::on_access(const Access& access) {
  if (access.shared) {
    running_->bank_conflicts += bank_conflicts(access);
    return;
  }
  // An aligned access of up to 32 bytes lies in one sector.
  Lanes room;
  running_->global_sectors += distinct_units(access, access.lanes, kSectorBytes, room).size();
}

}  // namespace myelin::sim
