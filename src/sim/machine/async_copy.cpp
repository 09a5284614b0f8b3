// cp.async. A copy lands as late as its wait allows, so that a missing wait shows.
#include <algorithm>

#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

/// How many bytes each lane reads. The rest of its copy is zeros.
Lanes source_sizes(Launch& launch, const Warp& warp, const Op& op, LaneMask lanes) {
  const Register& operand = launch.read(warp, op.inputs[2]);
  launch.require_defined(warp, op, operand, lanes, "the size of a copy");
  const LaneMask ignoring = op.ignores_source ? launch.read_predicate(warp, op, 2) : 0;
  Lanes sizes = {};
  for (const unsigned lane : EachLane{lanes & ~ignoring}) {
    sizes[lane] = op.ignores_source ? op.bytes : static_cast<std::uint32_t>(operand.value[lane]);
    if (sizes[lane] > op.bytes) {
      launch.stop(Report::Kind::OutOfBounds, "a cp.async reads more bytes than it copies", warp,
                  lane, op);
    }
  }
  return sizes;
}

/// For lanes that all read `bytes`, which need not be a power of two.
void read_source(Launch& launch, Warp& warp, LaneMask lanes, std::uint32_t bytes,
                 PendingCopy& copy) {
  const Op& op = *copy.op;
  const Reference reference{op.inputs[0], op.offset, ptx::Space::Global,
                            bytes,        op.bytes,  Access::Kind::Read};
  Located source;
  locate(launch, warp, op, reference, lanes, source);
  tell_observers(launch, warp, op, reference, source);
  for (const unsigned lane : EachLane{lanes}) {
    std::copy_n(source.data[lane], bytes, copy.data[lane].begin());
    if (source.shadow[lane] != nullptr) {
      std::copy_n(source.shadow[lane], bytes, copy.shadow[lane].begin());
    }
  }
}

void land(Launch& launch, const Warp& warp, const PendingCopy& copy, LaneMask lanes) {
  const Op& op = *copy.op;
  Storage& shared = warp.block->shared;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t offset = copy.destinations[lane];
    std::copy_n(copy.data[lane].begin(), op.bytes, shared.data.data() + offset);
    if (launch.config.checks) {
      std::copy_n(copy.shadow[lane].begin(), op.bytes, shared.shadow.data() + offset);
    }
  }
  launch.progressed = true;
  for (Observer* observer : launch.observers) {
    observer->on_access(
        {*op.site, warp.id, lanes, copy.destinations, op.bytes, true, Access::Kind::Write});
  }
}

void add_copier(const Launch& launch, const Block& block, std::uint64_t offset, Report& report) {
  for (const Warp& warp : block.warps) {
    for (const PendingCopy& copy : warp.copies) {
      for (const unsigned lane : EachLane{copy.lanes}) {
        if (offset - copy.destinations[lane] < copy.op->bytes) {
          report.places.push_back(launch.place(warp, lane, *copy.op));
          return;
        }
      }
    }
  }
}

}  // namespace

void start_copy(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  Located destination;
  locate(launch, warp, op,
         {op.inputs[1], op.destination_offset, ptx::Space::Shared, op.bytes, op.bytes,
          Access::Kind::Write},
         lanes, destination);
  PendingCopy copy{&op, lanes};
  copy.groups = warp.committed_groups;
  for (const unsigned lane : EachLane{lanes}) {
    copy.destinations[lane] = destination.addresses[lane];
    copy.shadow[lane].fill(Shadow::Defined);
    if (launch.config.checks) check_not_in_flight(launch, warp, lane, op, destination, op.bytes);
  }
  const Lanes sizes = source_sizes(launch, warp, op, lanes);
  for (LaneMask rest = lanes; rest != 0;) {
    const std::uint64_t size = sizes[first_lane(rest)];
    const LaneMask alike = lanes_with(sizes, size, rest);
    if (size != 0) read_source(launch, warp, alike, static_cast<std::uint32_t>(size), copy);
    rest &= ~alike;
  }
  for (const unsigned lane : EachLane{launch.config.checks ? lanes : 0}) {
    std::fill_n(destination.shadow[lane], op.bytes, Shadow::InFlight);
  }
  warp.copies.push_back(copy);
}

void commit_copies(Warp& warp, LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes}) ++warp.committed_groups[lane];
}

void wait_for_copies(Launch& launch, Warp& warp, LaneMask lanes, std::uint32_t pending) {
  for (PendingCopy& copy : warp.copies) {
    LaneMask due = 0;
    for (const unsigned lane : EachLane{copy.lanes & lanes}) {
      if (copy.groups[lane] + pending < warp.committed_groups[lane]) due |= lane_bit(lane);
    }
    if (due != 0) land(launch, warp, copy, due);
    copy.lanes &= ~due;
  }
  std::erase_if(warp.copies, [](const PendingCopy& copy) { return copy.lanes == 0; });
}

void check_not_in_flight(Launch& launch, const Warp& warp, unsigned lane, const Op& op,
                         const Located& located, std::uint32_t bytes) {
  const Shadow* first = located.shadow[lane];
  const Shadow* found = std::find(first, first + bytes, Shadow::InFlight);
  if (found == first + bytes || !launch.first_report(Report::Kind::MissingAsyncWait, op)) return;
  Report report{Report::Kind::MissingAsyncWait,
                "shared memory is used before the cp.async that writes it has been waited for",
                {launch.place(warp, lane, op)}};
  add_copier(launch, *warp.block, located.addresses[lane] + (found - first), report);
  launch.reports.add(std::move(report));
}

}  // namespace myelin::sim
