// y = a + b, or a b.
// Uses: common/floats

fn run(group: u32, thread: u32) {
  let i = (group * kThreads + thread) * 4;
  set_y4(i, select(add4(a4(i), b4(i)), mul4(a4(i), b4(i)), kMultiplies != 0), p.count);
}
