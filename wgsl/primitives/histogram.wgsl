// Adds a tile's counts to the bins. The table has the rank at which each bin starts, and the last
// one's end.
// Uses: primitives/tile primitives/rank

var<workgroup> tally: array<atomic<u32>, kThreads>;

fn edge(bin: u32) -> u32 { return p.table[bin / 4][bin % 4]; }

fn bin_of(key: u32) -> u32 {
  if (p.has_edges == 0) { return key; }
  let rank = key_rank(key);
  var passed = 0u;
  for (var step = kThreads; step > 0; step /= 2) {
    if (passed + step <= p.bins + 1 && edge(passed + step - 1) <= rank) { passed += step; }
  }
  return passed - 1;
}

fn run(group: u32, thread: u32) {
  atomicStore(&tally[thread], 0u);
  workgroupBarrier();
  let end = min((group + 1) * kTile, item_count());
  for (var i = group * kTile + thread; i < end; i += kThreads) {
    let bin = bin_of(x(i));
    if (bin < p.bins) { atomicAdd(&tally[bin], 1u); }
  }
  workgroupBarrier();
  let found = atomicLoad(&tally[thread]);
  if (found != 0) { add_to_counts(thread, found); }
}
