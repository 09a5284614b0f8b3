// A first pass leaves each run's start in its length, and a second takes that from its end.
// Uses: primitives/scanning

fn emit(first: u32, items: u32, heads: vec4u, before: vec4u) {
  for (var k = 0u; k < 4 && first + k < items; k++) {
    let i = first + k;
    let index = before[k] + heads[k] - 1;
    if (p.finds_ends == 0 && heads[k] != 0) {
      set_values(index, x(i));
      set_lengths(index, i);
    }
    if (p.finds_ends != 0 && (i + 1 == items || key_rank(x(i)) != key_rank(x(i + 1)))) {
      set_lengths(index, i + 1 - lengths(index));
    }
  }
}

fn run(group: u32, thread: u32) {
  let total = scan_tile(group, thread);
  if (total.is_here) { set_run_count(0, total.sum); }
}
