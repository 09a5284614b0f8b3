#include "sim/machine/state.hpp"

#include <algorithm>

namespace myelin::sim {

void Storage::reset(std::size_t keep, std::size_t bytes, bool shadowed) {
  // Not zero, which would let a missing initialisation give the right answer.
  constexpr std::byte kJunk{0xcd};
  data.resize(keep);
  data.resize(bytes, kJunk);
  if (!shadowed) return;
  shadow.resize(keep);
  shadow.resize(bytes, Shadow::Unwritten);
}

LaneMask true_lanes(const Lanes& predicate) {
  LaneMask lanes = 0;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= static_cast<LaneMask>(predicate[lane] & 1) << lane;
  }
  return lanes;
}

LaneMask lanes_with(const Lanes& values, std::uint64_t value, LaneMask among) {
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane{among}) {
    if (values[lane] == value) lanes |= lane_bit(lane);
  }
  return lanes;
}

void write(Register& to, const Lanes& values, LaneMask lanes) {
  to.tainted &= ~lanes;
  if (lanes == kAllLanes) {
    to.value = values;
    return;
  }
  for (const unsigned lane : EachLane{lanes}) to.value[lane] = values[lane];
}

void write(Register& to, const Register& from, LaneMask lanes) {
  write(to, from.value, lanes);
  for (const unsigned lane : EachLane{from.tainted & lanes}) {
    to.taint(lane, from.undefined[lane], from.origin);
  }
}

void join(std::vector<Path>& queue, const Path& path) {
  if (path.lanes == 0) return;
  for (Path& other : queue) {
    if (other.pc == path.pc && other.depth == path.depth) {
      other.lanes |= path.lanes;
      other.turn = std::min(other.turn, path.turn);
      other.last_store = std::max(other.last_store, path.last_store);
      return;
    }
  }
  queue.push_back(path);
}

LaneMask Launch::read_predicate(const Warp& warp, const Op& op, std::size_t input) const {
  const LaneMask lanes = true_lanes(read(warp, op.inputs[input]).value);
  return op.negated_input == input ? ~lanes : lanes;
}

Place Launch::place(const Warp& warp, unsigned lane, const Op& op) const {
  return {facts.name, shape.grid.place_of(warp.id.block),
          shape.block.place_of(std::uint64_t{warp.id.warp} * kWarpSize + lane), op.site};
}

void Launch::stop(Report report) {
  Outcome outcome = Outcome::Fault;
  if (report.kind == Report::Kind::Assertion) outcome = Outcome::Assertion;
  if (report.kind == Report::Kind::Unsupported) outcome = Outcome::Unsupported;
  reports.add(std::move(report));
  throw Stop{outcome};
}

void Launch::stop(Report::Kind kind, std::string message, const Warp& warp, unsigned lane,
                  const Op& op) {
  stop({kind, std::move(message), {place(warp, lane, op)}});
}

void Launch::report_undefined(const Warp& warp, const Op& op, const Register& source,
                              LaneMask lanes, const char* what) {
  const Op* origin = source.origin;
  const bool shuffled = is_shuffled(source);
  const Report::Kind kind = shuffled ? Report::Kind::WrongMask : Report::Kind::Uninitialised;
  if (!first_report(kind, op)) return;
  const unsigned lane = first_lane(source.tainted & lanes);
  Report report{kind,
                std::string(what) + " depends on " +
                    (shuffled ? "a shuffle from a lane that took no part in it"
                              : "a load of uninitialised memory"),
                {place(warp, lane, op)}};
  if (origin != nullptr) report.places.push_back(place(warp, lane, *origin));
  reports.add(std::move(report));
}

}  // namespace myelin::sim
