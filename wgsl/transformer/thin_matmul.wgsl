// A workgroup has 16 columns of one row of c, and takes 16 chunks of each at a time.
// Uses: common/floats

const kChunk = 128u;

var<workgroup> chains: array<f32, kThreads>;

fn run(group: u32, thread: u32) {
  let row = group % p.m;
  let column = group / p.m * 16 + thread % 16;
  var sum = 0.0;
  for (var first = 0u; first < p.k; first += 16 * kChunk) {
    let start = first + thread / 16 * kChunk;
    var chain = 0.0;
    for (var term = start; term < min(start + kChunk, p.k); term++) {
      chain = fused(a(row * p.k + term), b(column * p.column_stride + term * p.term_stride), chain);
    }
    workgroupBarrier();
    chains[thread] = chain;
    workgroupBarrier();
    for (var chunk = 0u; chunk < 16 && first + chunk * kChunk < p.k; chunk++) {
      sum = add(sum, chains[chunk * 16 + thread % 16]);
    }
  }
  if (thread < 16 && column < p.n) { set_c(row * p.n + column, sum); }
}
