// A workgroup has a row, with a thread to a slot.
// Uses: common/halving

fn run(row: u32, thread: u32) {
  let first = row * p.columns;
  var sum = 0.0;
  for (var i = 4 * thread; i < p.columns; i += 4 * kThreads) {
    let four = select(vec4f(), x4(first + i), before_end(i, p.columns));
    sum = add(sum, fused(four.w, four.w,
                         fused(four.z, four.z, fused(four.y, four.y, mul(four.x, four.x)))));
  }
  let factor = div(1.0, root(add(div(halving_sum(thread, sum), p.count), p.epsilon)));
  for (var i = 4 * thread; i < p.columns; i += 4 * kThreads) {
    set_y4(first + i, mul4(mul4(x4(first + i), vec4(factor)), weights4(i)), first + p.columns);
  }
}
