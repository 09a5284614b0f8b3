// The order of a graph's nodes. It depends on their names, and not on the order in the file.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "formats/error.hpp"
#include "formats/spiking/graph.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

/// Tarjan's depth-first search. Times count from 1.
class Search {
 public:
  struct Visit {
    std::vector<std::size_t> targets;
    std::size_t entered = 0;
    std::size_t left = 0;
    /// When the search left the first node of this one's cycle.
    std::size_t cycle_left = 0;
  };

  Search(std::size_t nodes, const std::vector<Edge>& edges) : visits_(nodes) {
    for (const auto& [from, to] : edges) visits_[from].targets.push_back(to);
  }

  /// The earliest entry among the open nodes that `node` leads to.
  std::size_t enter(std::size_t node) {
    Visit& visit = visits_[node];
    std::size_t earliest = visit.entered = ++clock_;
    const std::size_t below = open_.size();
    open_.push_back(node);
    for (const std::size_t target : visit.targets) {
      if (visits_[target].entered == 0) {
        earliest = std::min(earliest, enter(target));
      } else if (visits_[target].cycle_left == 0) {
        earliest = std::min(earliest, visits_[target].entered);
      }
    }
    visit.left = ++clock_;
    for (; earliest == visit.entered && open_.size() > below; open_.pop_back()) {
      visits_[open_.back()].cycle_left = visit.left;
    }
    return earliest;
  }

  const Visit& operator[](std::size_t node) const { return visits_[node]; }

 private:
  std::vector<Visit> visits_;
  std::vector<std::size_t> open_;
  std::size_t clock_ = 0;
};

void check_edges(const std::vector<Node>& nodes, const std::vector<Edge>& sorted,
                 std::string_view file) {
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw FormatError(file, "the edge from " + in_quotes(nodes[twice->first].name) + " to " +
                                in_quotes(nodes[twice->second].name) + " is there twice");
  }
  for (const auto& [from, to] : sorted) {
    if (nodes[to].kind != NodeKind::Input) continue;
    refuse_node(file, nodes[to], "an edge from " + in_quotes(nodes[from].name) + " leads into it");
  }
}

}  // namespace

void refuse_node(std::string_view file, const Node& node, const std::string& problem) {
  throw FormatError(file, node.type + " node " + in_quotes(node.name) + ": " + problem);
}

std::vector<Node> connect_nodes(std::vector<Node> nodes, std::vector<Edge> edges,
                                std::string_view file) {
  std::ranges::sort(edges, {}, [&](const Edge& edge) {
    return std::tie(nodes[edge.first].name, nodes[edge.second].name);
  });
  check_edges(nodes, edges, file);
  for (const NodeKind kind : {NodeKind::Input, NodeKind::Output}) {
    if (std::ranges::count(nodes, kind, &Node::kind) != 0) continue;
    throw FormatError(file, kind == NodeKind::Input ? "the graph has no Input node"
                                                    : "the graph has no Output node");
  }

  std::vector<std::size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_input = [&](std::size_t node) { return nodes[node].kind == NodeKind::Input; };
  std::ranges::sort(order, {}, [&](std::size_t node) {
    return std::pair(!is_input(node), std::string_view(nodes[node].name));
  });
  const auto others = std::ranges::partition_point(order, is_input);
  Search search(nodes.size(), edges);
  std::for_each(order.begin(), others, [&](std::size_t input) { search.enter(input); });
  for (const std::size_t node : order) {
    if (search[node].entered == 0) refuse_node(file, nodes[node], "no Input leads to it");
  }
  std::sort(others, order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(search[a].cycle_left, search[a].left) >
           std::tie(search[b].cycle_left, search[b].left);
  });

  std::vector<std::size_t> place(nodes.size());
  for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  for (const auto& [from, to] : edges) {
    Node& target = nodes[to];
    (place[from] < place[to] ? target.sources : target.delayed_sources).push_back(place[from]);
  }
  std::vector<Node> ordered;
  ordered.reserve(nodes.size());
  for (const std::size_t node : order) {
    nodes[node].stage = search[node].cycle_left;
    ordered.push_back(std::move(nodes[node]));
  }
  return ordered;
}

}  // namespace myelin::formats
