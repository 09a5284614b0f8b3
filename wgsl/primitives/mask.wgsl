// Uses: primitives/tile primitives/rank

fn run(group: u32, thread: u32) {
  let end = min((group + 1) * kTile, item_count());
  for (var i = group * kTile + thread; i < end; i += kThreads) {
    set_mask(i, u32((key_rank(x(i * p.stride)) - p.first <= p.span) == (p.inside != 0)));
  }
}
