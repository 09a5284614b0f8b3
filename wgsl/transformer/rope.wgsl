// A thread has a pair of a head, or an element past its pairs. The constants are those of
// turn_constants.hpp.
// Uses: common/floats

// The sine and the cosine of `angle` / 2^32 turns.
fn sin_cos(angle: u32) -> vec2f {
  let quarters = (angle + (1u << 29)) >> 30;
  let part = mul(f32(bitcast<i32>(angle << 2)), 0x1p-32f);
  let square = mul(part, part);
  var rest = fused(-0x1.2cfcf6p-8f, square, 0x1.465a6ap-4f);
  rest = fused(rest, square, -0x1.4abba8p-1f);
  rest = fused(rest, square, -0x1.191508p-24f);
  let sine = fused(part, 0x1.921fb6p0f, mul(part, rest));
  var cosine = fused(0x1.d61e28p-11f, square, -0x1.55b684p-6f);
  cosine = fused(cosine, square, 0x1.03c1b6p-2f);
  cosine = fused(cosine, square, -0x1.3bd3ccp0f);
  cosine = fused(cosine, square, 1.0);
  let near = select(vec2(sine, cosine), vec2(cosine, negated(sine)), (quarters & 1) != 0);
  return select(near, vec2(negated(near.x), negated(near.y)), (quarters & 2) != 0);
}

fn run(group: u32, thread: u32) {
  let units = p.head_size - p.pairs;
  let head = (group * kThreads + thread) / units;
  let unit = (group * kThreads + thread) % units;
  if (head >= p.all_heads) { return; }
  let start = head * p.head_size;
  if (unit >= p.pairs) {
    set_y(start + p.pairs + unit, x(start + p.pairs + unit));
    return;
  }
  let at = start +
           select(vec2(unit, unit + p.pairs), vec2(2 * unit, 2 * unit + 1), p.interleaved != 0);
  let position = positions(head / p.heads);
  let turn = sin_cos(wide_product(position, frequencies(2 * unit)).high +
                     position * frequencies(2 * unit + 1));
  let a = x(at.x);
  let b = x(at.y);
  set_y(at.x, fused(a, turn.y, negated(mul(b, turn.x))));
  set_y(at.y, fused(a, turn.x, mul(b, turn.y)));
}
