// Calls the kernel's emit(first, items, terms, before) for each four terms of a tile. `through` has
// the inclusive scan of the tiles' sums, if there are several.
// Uses: primitives/integer_rows

// The sum of all terms, to thread 0 of the last tile alone.
struct Total { is_here: bool, sum: u32 }

fn scan_tile(group: u32, thread: u32) -> Total {
  let items = item_count();
  let starts = row_starts(group, thread);
  let earlier = select(0u, through(group - 1), group > 0);
  let rows = rows_at(thread, starts, items);
  let before = spread(earlier, rows.sums.total) + rows.sums.before;
  emit(starts.x, items, rows.terms[0], spread(before.x, rows.terms[0]));
  emit(starts.y, items, rows.terms[1], spread(before.y, rows.terms[1]));
  emit(starts.z, items, rows.terms[2], spread(before.z, rows.terms[2]));
  emit(starts.w, items, rows.terms[3], spread(before.w, rows.terms[3]));
  return Total(thread == 0 && group == (max(items, 1) - 1) / kTile,
               earlier + sum_of(rows.sums.total));
}
