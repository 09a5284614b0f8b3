// The least record of each tile: by key, then by value, then by the greater bits of the key.
// Uses: primitives/tile primitives/rank primitives/tree

struct Node { rank: u32, value: u32, key: u32 }

fn node_of(key: u32, value: u32) -> Node { return Node(key_rank(key), value, key); }

fn combine(a: Node, b: Node) -> Node {
  let wins_tie = select(a.value < b.value, a.key > b.key, a.value == b.value);
  if (select(a.rank < b.rank, wins_tie, a.rank == b.rank)) { return a; }
  return b;
}

fn run(group: u32, thread: u32) {
  var least = node_of(p.of_none, 0xFFFFFFFFu);
  let end = min((group + 1) * kTile, item_count());
  for (var i = group * kTile + thread; i < end; i += kThreads) {
    least = combine(least, node_of(keys(i * p.stride), values(i * p.stride)));
  }
  least = root_of_tree(thread, least);
  if (thread == 0) {
    set_least_keys(2 * group, least.key);
    set_least_values(2 * group, least.value);
  }
}
