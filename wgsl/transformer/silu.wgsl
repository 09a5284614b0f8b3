// Uses: common/exp

fn run(group: u32, thread: u32) {
  let end = min((group + 1) * 4 * kThreads, p.count);
  for (var i = group * 4 * kThreads + thread; i < end; i += kThreads) {
    let x = a(i);
    let e = exp_of_negative(float_of(bits_of(x) | kSign));
    set_y(i, div(mul(x, select(1.0, e, less(x, 0.0))), add(1.0, e)));
  }
}
