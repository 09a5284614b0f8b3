#include "sim/checks/ordering.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "sim/checks/lanes.hpp"

namespace myelin::sim::checks {
namespace {

constexpr unsigned kFlagBytes = 4;

void raise(std::span<Time> times, std::span<const Time> to) {
  for (std::size_t i = 0; i < to.size(); ++i) times[i] = std::max(times[i], to[i]);
}

bool covers(const std::vector<Time>& a, const std::vector<Time>& b) {
  return a.size() >= b.size() && std::equal(b.begin(), b.end(), a.begin(), std::less_equal());
}

void join(Clock& clock, const Clock& other) {
  if (!other || clock == other || (clock && covers(*clock, *other))) return;
  if (!clock || covers(*other, *clock)) {
    clock = other;
    return;
  }
  std::vector<Time> times = *clock;
  times.resize(std::max(times.size(), other->size()));
  raise(times, *other);
  clock = std::make_shared<const std::vector<Time>>(std::move(times));
}

template <class Visit>
void for_each_word(const Access& access, Visit visit) {
  for_each_bit(access.lanes, [&](unsigned lane) {
    const std::uint64_t address = access.addresses[lane];
    const std::uint64_t last = (address + access.bytes - 1) / kFlagBytes;
    for (std::uint64_t word = address / kFlagBytes; word <= last; ++word) visit(word);
  });
}

void read_flags(const Flags& flags, const Access& access, Clock& seen) {
  if (flags.empty()) return;
  for_each_word(access, [&](std::uint64_t word) {
    if (const auto flag = flags.find(word); flag != flags.end()) join(seen, flag->second);
  });
}

void write_flags(Flags& flags, const Access& access, const Clock& released) {
  if (!released && flags.empty()) return;
  // An atomic hands on what earlier writers released. So does a store to part of the word.
  const bool replaces = access.kind == Access::Kind::Write && access.bytes >= kFlagBytes;
  for_each_word(access, [&](std::uint64_t word) {
    if (replaces) flags.erase(word);
    if (released) join(flags[word], released);
  });
}

}  // namespace

BlockOrder::BlockOrder(std::uint64_t block, unsigned warps, unsigned first_column,
                       Flags& device_flags)
    : block_(block), first_column_(first_column), warps_(warps), device_flags_(device_flags) {}

void BlockOrder::barrier(Time now, std::uint32_t arrived, std::uint32_t waited) {
  Times met = {};
  Clock acquired;
  for_each_bit(arrived, [&](unsigned warp) {
    raise(met, std::span(warps_[warp].met_warp).first(warps_.size()));
    met[warp] = now;
    join(acquired, warps_[warp].acquired);
  });
  for_each_bit(waited, [&](unsigned warp) {
    raise(warps_[warp].met_warp, std::span(met).first(warps_.size()));
    join(warps_[warp].acquired, acquired);
  });
}

void BlockOrder::warp_barrier(Time now, unsigned warp, LaneMask lanes) {
  Warp& state = warps_[warp];
  if (lanes == kWholeWarp) {
    state.met_warp[warp] = now;
    return;
  }
  if (!state.met_lane) state.met_lane = std::make_unique<std::array<Times, kWarpSize>>();
  Times met = {};
  for_each_bit(lanes, [&](unsigned lane) {
    raise(met, (*state.met_lane)[lane]);
    met[lane] = now;
  });
  for_each_bit(lanes, [&](unsigned lane) { (*state.met_lane)[lane] = met; });
}

Clock BlockOrder::all_known_to(Time now, unsigned warp) const {
  const Warp& state = warps_[warp];
  std::vector<Time> times = state.acquired ? *state.acquired : std::vector<Time>();
  times.resize(std::max(times.size(), first_column_ + warps_.size()));
  raise(std::span(times).subspan(first_column_), std::span(state.met_warp).first(warps_.size()));
  times[first_column_ + warp] = now;
  return std::make_shared<const std::vector<Time>>(std::move(times));
}

void BlockOrder::fence(Time now, unsigned warp, Scope scope) {
  Warp& state = warps_[warp];
  join(state.acquired, std::exchange(state.seen_in_block, {}));
  if (scope == Scope::Device) join(state.acquired, std::exchange(state.seen_in_device, {}));
  state.fenced_in_block = all_known_to(now, warp);
  if (scope == Scope::Device) state.fenced_in_device = state.fenced_in_block;
}

void BlockOrder::acquire(const Access& access) {
  if (access.kind == Access::Kind::Write) return;
  Warp& state = warps_[access.warp.warp];
  const bool at_once = access.kind == Access::Kind::Atomic || access.order == Order::Acquire ||
                       access.order == Order::AcquireRelease;
  read_flags(block_flags(access), access, at_once ? state.acquired : state.seen_in_block);
  if (access.shared || access.scope != Scope::Device) return;
  read_flags(device_flags_, access, at_once ? state.acquired : state.seen_in_device);
}

void BlockOrder::release(Time now, const Access& access) {
  if (access.kind == Access::Kind::Read) return;
  const Warp& state = warps_[access.warp.warp];
  const bool at_once = access.order == Order::Release || access.order == Order::AcquireRelease;
  const Clock known = at_once ? all_known_to(now, access.warp.warp) : nullptr;
  write_flags(block_flags(access), access, at_once ? known : state.fenced_in_block);
  if (access.shared || access.scope != Scope::Device) return;
  write_flags(device_flags_, access, at_once ? known : state.fenced_in_device);
}

}  // namespace myelin::sim::checks
