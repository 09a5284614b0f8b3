// What the launches of wgsl/primitives share.
#pragma once

#include "backends/webgpu/launch.hpp"
#include "runtime/ops/primitives.hpp"

namespace myelin::webgpu {

using Word = std::uint32_t;

inline constexpr std::size_t kTile = 4096;

/// Even no items have a tile, which writes the result.
constexpr std::size_t tiles_of(std::size_t items) {
  return std::max<std::size_t>(ceil_div(items, kTile), 1);
}

/// The words from a field's first to its last.
constexpr std::size_t span_of(std::size_t items, std::size_t stride) {
  return items == 0 ? 0 : (items - 1) * stride + 1;
}

/// The kernels of one op. Those at level 0 have a workgroup for each tile of the items.
class Tiles {
 public:
  /// A resident count costs one small dispatch, which finds the grid for all that follow.
  Tiles(const Job& job, const ops::Length& length, ops::NumberType type)
      : job_(job), length_(length), type_(type), groups_(tiles_of(length.capacity)) {
    if (is_planned()) job.plan(length.resident, kTile, groups_);
  }

  std::size_t groups() const { return groups_; }

  std::size_t items_at(unsigned level) const {
    return level == 0 ? length_.capacity : tiles_of(items_at(level - 1));
  }

  /// A launch that gives its own number of groups keeps it.
  void launch(unsigned level, Launch launch) const {
    launch.arrays.push_back(reads("count", length_.resident, 1));
    launch.parameters.insert(
        launch.parameters.end(),
        {{"capacity", length_.capacity}, {"level", level}, {"number_type", type_}});
    if (launch.groups == 0) {
      launch.groups = level == 0 ? groups_ : items_at(level + 1);
      launch.is_planned = level == 0 && is_planned();
    }
    job_.launch(launch);
  }

 private:
  bool is_planned() const { return length_.resident != nullptr && groups_ > 1; }

  const Job& job_;
  ops::Length length_;
  ops::NumberType type_;
  std::size_t groups_;
};

void sort_items(const Job& job, const ops::SortItems& op);

}  // namespace myelin::webgpu
