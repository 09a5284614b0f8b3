// y[tile] is the tile's sum.
// Uses: primitives/float_rows

fn run(group: u32, thread: u32) {
  let totals = row_totals(thread, rows_at(row_starts(group, thread), item_count()));
  if (thread == 0) { set_y(group, add(paired(totals), zero())); }
}
