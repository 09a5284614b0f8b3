// A workgroup scores one query with 32 keys. Each of a key's 8 threads has 4 of the 32 chains.
// Uses: common/floats

const kLanes = 32u;

// Of the query with the key, of the query with itself, and of the key with itself.
var<workgroup> chains: array<array<vec4f, kThreads>, 3>;

fn extended(a: vec4f, b: vec4f, sums: vec4f, live: vec4<bool>) -> vec4f {
  return select(sums, fused4(a, b, sums), live);
}

fn total_of(sum: u32, first: u32) -> f32 {
  if (p.dim <= kLanes) { return chains[sum][first].x; }
  let evens = add4(add4(chains[sum][first], chains[sum][first + 4]),
                   add4(chains[sum][first + 2], chains[sum][first + 6]));
  let odds = add4(add4(chains[sum][first + 1], chains[sum][first + 5]),
                  add4(chains[sum][first + 3], chains[sum][first + 7]));
  let four = add4(evens, odds);
  return add(add(four.x, four.z), add(four.y, four.w));
}

fn run(group: u32, thread: u32) {
  let query = group % p.query_count;
  let key = group / p.query_count * 32 + thread / 8;
  // A short sum is a single chain.
  let is_short = p.dim <= kLanes;
  var sums = mat3x4f();
  for (var j = select(thread % 8 * 4, 0u, is_short); j < p.dim; j += select(kLanes, 1u, is_short)) {
    let a = queries4(query * p.dim + j);
    let b = keys4(key * p.dim + j);
    let live = before_end(j, p.dim);
    sums = mat3x4(extended(a, b, sums[0], live), extended(a, a, sums[1], live),
                  extended(b, b, sums[2], live));
  }
  chains[0][thread] = sums[0];
  chains[1][thread] = sums[1];
  chains[2][thread] = sums[2];
  workgroupBarrier();
  if (thread % 8 != 0 || key >= p.key_count) { return; }
  let divisor = fused(root(total_of(1, thread)), root(total_of(2, thread)), p.epsilon);
  set_scores(query * p.pitch + key, div(total_of(0, thread), divisor));
}
