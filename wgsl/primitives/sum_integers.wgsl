// y[tile] is the tile's sum.
// Uses: primitives/integer_rows

fn run(group: u32, thread: u32) {
  let rows = rows_at(thread, row_starts(group, thread), item_count());
  if (thread == 0) { set_y(group, sum_of(rows.sums.total)); }
}
