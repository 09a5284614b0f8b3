// A workgroup has 64 x 64 of c, and a thread 4 x 4. The terms come 16 at a time.
// Uses: common/floats

const kChunk = 128u;

// For each term, the tile's rows of a and its columns of b.
var<workgroup> lefts: array<array<vec4f, 16>, 16>;
var<workgroup> rights: array<array<vec4f, 16>, 16>;

fn store_row(row: u32, column: u32, sums: vec4f) {
  if (row < p.m) { set_c4(row * p.n + column, sums, (row + 1) * p.n); }
}

fn run(group: u32, thread: u32) {
  let corner = 64 * vec2(group / ceil_div(p.n, 64), group % ceil_div(p.n, 64));
  let down = thread / 16;
  let across = thread % 16;
  // Neighbouring threads load neighbours, whichever way b lies. Rows and columns past the end are
  // loaded too, and their sums dropped.
  let b_place = select(vec2(across, down), vec2(down, across), p.column_stride == 1);
  let a_starts = (corner.x + 4 * down + vec4u(0, 1, 2, 3)) * p.k + across;
  let b_starts = (corner.y + 4 * b_place.y + vec4u(0, 1, 2, 3)) * p.column_stride +
                 b_place.x * p.term_stride;
  var sums = mat4x4f();
  for (var first = 0u; first < p.k; first += kChunk) {
    var chains = mat4x4f();
    for (var step = first; step < min(first + kChunk, p.k); step += 16) {
      let in_a = a_starts + step;
      let in_b = b_starts + step * p.term_stride;
      workgroupBarrier();
      lefts[across][down] = vec4(a(in_a.x), a(in_a.y), a(in_a.z), a(in_a.w));
      rights[b_place.x][b_place.y] = vec4(b(in_b.x), b(in_b.y), b(in_b.z), b(in_b.w));
      workgroupBarrier();
      for (var term = 0u; term < min(p.k - step, 16); term++) {
        let left = lefts[term][down];
        let right = rights[term][across];
        chains = mat4x4(fused4(left.xxxx, right, chains[0]), fused4(left.yyyy, right, chains[1]),
                        fused4(left.zzzz, right, chains[2]), fused4(left.wwww, right, chains[3]));
      }
    }
    sums = mat4x4(add4(sums[0], chains[0]), add4(sums[1], chains[1]), add4(sums[2], chains[2]),
                  add4(sums[3], chains[3]));
  }
  let own = corner + 4 * vec2(down, across);
  store_row(own.x, own.y, sums[0]);
  store_row(own.x + 1, own.y, sums[1]);
  store_row(own.x + 2, own.y, sums[2]);
  store_row(own.x + 3, own.y, sums[3]);
}
