// Counts each digit in a tile.
// Uses: primitives/digits

var<workgroup> tally: array<atomic<u32>, kDigits>;

fn note(key: u32, is_there: bool) {
  if (is_there) { atomicAdd(&tally[digit_of(key)], 1u); }
}

fn run(group: u32, thread: u32) {
  atomicStore(&tally[thread], 0u);
  workgroupBarrier();
  let end = tile_end(group);
  for (var first = group * kTile + thread; first < end; first += 4 * kThreads) {
    let at = first + kThreads * vec4u(0, 1, 2, 3);
    let words = at * p.stride;
    let four = vec4(keys(words.x), keys(words.y), keys(words.z), keys(words.w));
    note(four.x, true);
    note(four.y, at.y < end);
    note(four.z, at.z < end);
    note(four.w, at.w < end);
  }
  workgroupBarrier();
  set_offsets(thread * p.most_tiles + group, atomicLoad(&tally[thread]));
}
