// A workgroup has a row. Each tile of 1024 is summed by halving, into one of 32 slots.
// Probabilities that are given are only cleaned.
// Uses: common/exp common/halving

fn logit_at(i: u32) -> f32 { return select(x(i), float_of(kSign | kInfinity), is_nan(x(i))); }

fn term_at(i: u32, top: f32) -> f32 {
  return exp_of_negative(select(0.0, add(logit_at(i), negated(top)), less(logit_at(i), top)));
}

fn run(row: u32, thread: u32) {
  let first = row * p.columns;
  if (p.is_given != 0) {
    for (var i = first + thread; i < first + p.columns; i += kThreads) {
      set_y(i, select(0.0, x(i), less(0.0, x(i)) && bits_of(x(i)) != kInfinity));
    }
    return;
  }
  var top = float_of(kSign | kInfinity);
  for (var i = thread; i < p.columns; i += kThreads) {
    top = select(top, x(first + i), less(top, x(first + i)));
  }
  top = greatest(thread, top);

  var slot = 0.0;
  for (var tile = 0u; tile * 4 * kThreads < p.columns; tile++) {
    let start = 4 * (tile * kThreads + thread);
    var chain = 0.0;
    for (var i = start; i < min(start + 4, p.columns); i++) {
      let term = term_at(first + i, top);
      chain = add(chain, term);
      set_y(first + i, term);
    }
    let sum = halving_sum(thread, chain);
    if (thread == tile % 32) { slot = add(slot, sum); }
  }
  let is_empty = bits_of(top) == (kSign | kInfinity);
  let inverse = div(1.0, select(halving_sum(thread, slot), p.count, is_empty));
  for (var start = 4 * thread; start < p.columns; start += 4 * kThreads) {
    set_y4(first + start, mul4(y4(first + start), vec4(inverse)), first + p.columns);
  }
}
