// A thread has one result, which is a chain of fma.
// Uses: common/floats ternary/layout

fn run(group: u32, thread: u32) {
  let row = (group * kThreads + thread) / p.batch;
  let n = (group * kThreads + thread) % p.batch;
  if (row >= p.rows) { return; }
  var total = 0.0;
  for (var k = 0u; k < p.columns; k++) {
    let field = words(tiled_index(row, k / 16, p.row_words)) >> (k % 4 * 8 + k / 4 % 4 * 2);
    if (p.skips_zeros != 0 && (field & 1) == 0) { continue; }
    let trit = float_of(((field & 1) * 0x3F800000) | ((field & 2) << 30));
    let weight = mul(scales(tiled_index(row, k / p.group_size, p.row_scales)), trit);
    total = fused(weight, f32(x(k * p.batch + n)), total);
  }
  set_y(row * p.batch + n, select(total, mul(total, x_scales(n)), has_x_scales()));
}
