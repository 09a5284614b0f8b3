// From a lane's address to the bytes behind it.
#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

using ptx::Space;

std::string action_of(Access::Kind kind) {
  if (kind == Access::Kind::Atomic) return "an atomic update";
  return kind == Access::Kind::Read ? "a read" : "a write";
}

/// The array that holds an offset, or else the nearest.
Extent nearest_shared_array(const Launch& launch, std::int64_t offset) {
  Extent nearest{launch.program.dynamic_shared_offset, launch.shape.dynamic_shared_bytes};
  const auto distance = [&](const Extent& array) {
    const auto first = static_cast<std::int64_t>(array.offset);
    return std::max(first - offset, offset - first - static_cast<std::int64_t>(array.bytes));
  };
  for (const Extent& array : launch.program.shared_arrays) {
    if (nearest.bytes == 0 || distance(array) < distance(nearest)) nearest = array;
  }
  return nearest;
}

Region nearest_region(Launch& launch, Warp& warp, unsigned lane, std::uint64_t address) {
  const Space space = space_of(address);
  if (space == Space::Shared) {
    const auto offset = static_cast<std::int32_t>(address);
    return warp.block->shared.region(space, nearest_shared_array(launch, offset));
  }
  if (space == Space::Param)
    return launch.parameters.region(space, {0, launch.parameters.data.size()});
  if (space == Space::Local) {
    if (warp.threads.empty()) return {window_of(space)};
    Storage& local = warp.threads[lane].local;
    return local.region(space, {0, local.data.size()});
  }
  const GlobalMemory::Entry* entry = launch.memory.find(address);
  return entry != nullptr ? entry->region : Region{};
}

Report explain(const Launch& launch, const Region& nearest, std::uint64_t address,
               std::uint32_t bytes, Access::Kind kind) {
  const Space space = space_of(address);
  if (space == Space::Global) return launch.memory.explain(action_of(kind), address, bytes);
  std::string what = space == Space::Local ? "the thread's local memory" : "the parameters";
  if (space == Space::Shared) {
    const bool dynamic = nearest.begin == window_of(space) + launch.program.dynamic_shared_offset;
    what = dynamic ? "dynamic shared memory" : "a shared array";
  }
  return {Report::Kind::OutOfBounds,
          action_of(kind) + " of " + std::to_string(bytes) + " bytes at offset " +
              std::to_string(static_cast<std::int32_t>(address - nearest.begin)) + " of " + what +
              " of " + std::to_string(nearest.bytes) + " bytes"};
}

}  // namespace

Region find_region(Launch& launch, Warp& warp, unsigned lane, const Op& op, std::uint64_t address,
                   std::uint32_t bytes, Access::Kind kind) {
  const Region region = nearest_region(launch, warp, lane, address);
  if (region.holds(address, bytes)) return region;
  Report report = explain(launch, region, address, bytes, kind);
  report.places = {launch.place(warp, lane, op)};
  launch.stop(std::move(report));
}

void locate(Launch& launch, Warp& warp, const Op& op, const Reference& reference, LaneMask lanes,
            Located& located) {
  const Register& base = launch.read(warp, reference.base);
  launch.require_defined(warp, op, base, lanes, "an address");
  const std::uint64_t window = window_of(reference.space);
  // An address in a window has 32 bits, and may come in a register of that width.
  const std::uint64_t width = window != 0 ? 0xffffffff : kAllBits;
  const std::uint64_t offset = reference.offset;
  const std::uint32_t bytes = reference.bytes;
  const std::uint32_t alignment = reference.alignment;
  Region region;
  Space space = Space::Local;
  LaneMask global = 0;
  LaneMask shared = 0;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t start = op.in_frame ? warp.frames[lane] : base.value[lane];
    const std::uint64_t address = ((start + offset) & width) + window;
    if (space == Space::Local || !region.holds(address, bytes)) {
      region = find_region(launch, warp, lane, op, address, bytes, reference.kind);
      space = space_of(address);
    }
    if ((address & (alignment - 1)) != 0) {
      launch.stop(Report::Kind::Misaligned,
                  action_of(reference.kind) + " of " + std::to_string(alignment) +
                      " bytes at an address that is " + std::to_string(address % alignment) +
                      " past a multiple of that",
                  warp, lane, op);
    }
    const std::uint64_t inside = address - region.begin;
    located.data[lane] = region.data + inside;
    located.shadow[lane] = region.shadow != nullptr ? region.shadow + inside : nullptr;
    located.addresses[lane] = space == Space::Shared ? address - window_of(Space::Shared) : address;
    if (space == Space::Shared) shared |= lane_bit(lane);
    if (space == Space::Global) global |= lane_bit(lane);
  }
  located.global = reference.space == Space::Const ? 0 : global;
  located.shared = shared;
}

void tell_observers(const Launch& launch, const Warp& warp, const Op& op,
                    const Reference& reference, const Located& located) {
  for (Observer* observer : launch.observers) {
    for (const bool shared : {false, true}) {
      const LaneMask lanes = shared ? located.shared : located.global;
      if (lanes == 0) continue;
      observer->on_access({*op.site, warp.id, lanes, located.addresses, reference.bytes, shared,
                           reference.kind, op.order, op.scope});
    }
  }
}

}  // namespace myelin::sim
