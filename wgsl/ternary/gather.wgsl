// int8 activations are their own single limb. A thread gathers four of a column.

fn run(group: u32, thread: u32) {
  let i = group * kThreads + thread;
  let n = i % p.batch;
  let quad = i / p.batch;
  if (quad >= 4 * p.words) { return; }
  let at = (4 * quad + vec4u(0, 1, 2, 3)) * p.batch + n;
  let bytes = bitcast<vec4u>(vec4(x(at.x), x(at.y), x(at.z), x(at.w))) & vec4(0xFF);
  set_limbs(4 * n * p.words + quad, dot(bytes, vec4(1u, 1u << 8, 1u << 16, 1u << 24)));
}
