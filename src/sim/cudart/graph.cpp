#include "sim/cudart/graph.hpp"

namespace myelin::sim::cudart {

bool Graph::ends_in(Nodes last) const {
  for (std::size_t place = nodes.size(); place-- > 0;) {
    if (!last.contains(place)) return false;
    last.insert(nodes[place].after.begin(), nodes[place].after.end());
  }
  return true;
}

void Graph::replay(Timeline& timeline, Queue& queue) const {
  timeline.catch_up(queue);
  std::vector<Queue> queues{queue};
  while (queues.size() < branches) {
    queues.push_back(timeline.open(Queue::Kind::NonBlocking));
    queues.back().clock = queue.clock;
  }
  std::vector<Clock> clocks;
  for (const Node& node : nodes) {
    Queue& branch = queues[node.branch];
    for (const std::size_t earlier : node.after) join(branch.clock, clocks[earlier]);
    timeline.run(branch, node.task);
    clocks.push_back(branch.clock);
  }
  for (const Queue& branch : queues) {
    join(queue.clock, branch.clock);
    if (branch.index != queue.index) timeline.close(branch);
  }
  timeline.publish(queue);
}

}  // namespace myelin::sim::cudart
