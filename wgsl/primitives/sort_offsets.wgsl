// Turns a digit's counts into the number of its items in earlier shares.
// Uses: common/sums primitives/shares

fn run(digit: u32, thread: u32) {
  let shares = share_count();
  var earlier = 0u;
  for (var first = 0u; first < shares; first += kThreads) {
    let is_there = first + thread < shares;
    let at = digit * p.most_shares + first + thread;
    let sums = sums_of(thread, vec4(select(0u, offsets(at), is_there), 0, 0, 0));
    if (is_there) { set_offsets(at, earlier + sums.before.x); }
    earlier += sums.total.x;
  }
  if (thread == 0) { set_offsets(kDigits * p.most_shares + digit, earlier); }
}
