// The grid of an indirect dispatch, from a count on the device.

fn run(group: u32, thread: u32) {
  if (thread != 0) { return; }
  let groups = min((max(count(0), 1) - 1) / p.per_group + 1, p.most);
  let rows = ceil_div(groups, p.widest);
  set_grid(0, ceil_div(groups, rows));
  set_grid(1, rows);
  set_grid(2, 1);
}
