// y[tile] is the tile's least item, or with p.flip its greatest. -0 is below +0.
// Uses: primitives/tile primitives/rank primitives/tree

alias Node = u32;
fn combine(a: Node, b: Node) -> Node { return min(a, b); }

// What turns a number into a word of the same order, and back.
fn twist(is_negative_float: bool) -> u32 {
  return select(select(0u, kSign, p.number_type != 0), 0xFFFFFFFFu, is_negative_float);
}

fn order_of(key: u32) -> u32 {
  if (p.number_type != kFloat) { return key ^ twist(false) ^ p.flip; }
  return select(flush_bits(key) ^ twist(key >= kSign) ^ p.flip, 0xFFFFFFFFu, is_nan(float_of(key)));
}

fn run(group: u32, thread: u32) {
  var least = order_of(p.of_none);
  let end = min((group + 1) * kTile, item_count());
  for (var i = group * kTile + thread; i < end; i += kThreads) {
    least = min(least, order_of(x(i)));
  }
  let order = root_of_tree(thread, least) ^ p.flip;
  if (thread == 0) { set_y(group, order ^ twist(p.number_type == kFloat && order < kSign)); }
}
