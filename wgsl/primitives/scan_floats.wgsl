// A tile's prefixes. `through` has the inclusive scan of the tiles' sums, if there are several.
// Uses: primitives/float_rows

// The sums before each of four neighbours.
fn spread(before: f32, four: vec4f) -> vec4f {
  let half = add(before, add(four.x, four.y));
  return vec4(before, add(before, four.x), half, add(half, four.z));
}

// The sums before thread `count` in each row: the largest whole subtree first.
fn prefixes(row_prefixes: vec4f, count: u32) -> vec4f {
  var sums = row_prefixes;
  for (var size = kThreads / 2; size > 0; size /= 2) {
    if ((count & size) != 0) { sums = add4(sums, nodes[(kThreads + count) / size - 1]); }
  }
  return sums;
}

fn store(first: u32, items: u32, four: vec4f, before: f32, after: f32) {
  let sums = spread(before, four);
  set_y4(first, add4(select(sums, vec4(sums.yzw, after), p.inclusive != 0), vec4(zero())), items);
}

fn run(group: u32, thread: u32) {
  let items = item_count();
  let starts = row_starts(group, thread);
  let rows = rows_at(starts, items);
  let totals = row_totals(thread, rows);
  let row_prefixes = spread(select(0.0, through(group - 1), group > 0), totals);
  let before = prefixes(row_prefixes, thread);
  var after = vec4(row_prefixes.yzw, select(paired(totals), through(group), has_through()));
  if (thread + 1 < kThreads) { after = prefixes(row_prefixes, thread + 1); }
  store(starts.x, items, rows[0], before.x, after.x);
  store(starts.y, items, rows[1], before.y, after.y);
  store(starts.z, items, rows[2], before.z, after.z);
  store(starts.w, items, rows[3], before.w, after.w);
}
