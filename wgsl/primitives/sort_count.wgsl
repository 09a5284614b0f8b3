// Counts each digit in a share.
// Uses: primitives/shares

var<workgroup> tally: array<atomic<u32>, kDigits>;

fn note(key: u32, is_there: bool) {
  if (is_there) { atomicAdd(&tally[digit_of(key)], 1u); }
}

fn run(group: u32, thread: u32) {
  atomicStore(&tally[thread], 0u);
  workgroupBarrier();
  let share = share_of(group);
  for (var first = share.first + thread; first < share.end; first += 4 * kThreads) {
    let at = first + kThreads * vec4u(0, 1, 2, 3);
    let words = at * p.stride;
    let four = vec4(keys(words.x), keys(words.y), keys(words.z), keys(words.w));
    note(four.x, true);
    note(four.y, at.y < share.end);
    note(four.z, at.z < share.end);
    note(four.w, at.w < share.end);
  }
  workgroupBarrier();
  set_offsets(thread * p.most_shares + group, atomicLoad(&tally[thread]));
}
