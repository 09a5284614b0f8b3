#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "sim/cudart/timeline.hpp"

namespace myelin::sim::cudart {

/// Captured work. Each stream that took part is a branch, and a replay orders two branches only
/// where the capture did.
struct Graph {
  /// Places in `nodes`.
  using Nodes = std::set<std::size_t>;

  struct Node {
    Task task;
    std::size_t branch;
    Nodes after;
  };

  std::vector<Node> nodes;
  std::size_t branches = 1;

  /// Whether every node is among `last`, or before one of them.
  bool ends_in(Nodes last) const;
  void replay(Timeline& timeline, Queue& queue) const;
};

}  // namespace myelin::sim::cudart
