// Turns a digit's counts into the number of its items in earlier tiles.
// Uses: common/sums primitives/digits

fn run(digit: u32, thread: u32) {
  let tiles = ceil_div(item_count(), kTile);
  var earlier = 0u;
  for (var first = 0u; first < tiles; first += p.round) {
    let is_there = thread < min(tiles - first, p.round);
    let at = digit * p.most_tiles + first + thread;
    let sums = sums_of(thread, vec4(select(0u, offsets(at), is_there), 0, 0, 0));
    if (is_there) { set_offsets(at, earlier + sums.before.x); }
    earlier += sums.total.x;
  }
  if (thread == 0) { set_offsets(kDigits * p.most_tiles + digit, earlier); }
}
