// Combines the threads' nodes in pairs of neighbours, then those in pairs, and so on. The kernel
// defines Node and combine.

// The children of node i are 2 i and 2 i + 1.
var<workgroup> nodes: array<Node, 2 * kThreads>;

fn root_of_tree(thread: u32, leaf: Node) -> Node {
  nodes[kThreads + thread] = leaf;
  for (var width = kThreads / 2; width > 0; width /= 2) {
    workgroupBarrier();
    let node = width + thread;
    if (thread < width) { nodes[node] = combine(nodes[2 * node], nodes[2 * node + 1]); }
  }
  workgroupBarrier();
  return nodes[1];
}
