// One number from each thread of a workgroup, reduced for all of them.
// Uses: common/floats

var<workgroup> thread_words: array<u32, kThreads>;
var<workgroup> column_words: array<u32, 16>;

fn column_quad(first: u32) -> vec4u {
  return vec4(thread_words[first], thread_words[first + 16], thread_words[first + 32],
              thread_words[first + 48]);
}

fn row_quad(first: u32) -> vec4u {
  return vec4(column_words[first], column_words[first + 1], column_words[first + 2],
              column_words[first + 3]);
}

fn halve_sixteen(a: vec4u, b: vec4u, c: vec4u, d: vec4u) -> f32 {
  let four = add4(add4(bitcast<vec4f>(a), bitcast<vec4f>(c)),
                  add4(bitcast<vec4f>(b), bitcast<vec4f>(d)));
  return add(add(four.x, four.z), add(four.y, four.w));
}

// Adds the upper half of the terms to the lower, until one is left.
fn halving_sum(thread: u32, term: f32) -> f32 {
  thread_words[thread] = bits_of(term);
  workgroupBarrier();
  if (thread < 16) {
    column_words[thread] = bits_of(halve_sixteen(column_quad(thread), column_quad(thread + 64),
                                                 column_quad(thread + 128),
                                                 column_quad(thread + 192)));
  }
  workgroupBarrier();
  return halve_sixteen(row_quad(0), row_quad(4), row_quad(8), row_quad(12));
}

fn greatest_of_sixteen(a: vec4u, b: vec4u, c: vec4u, d: vec4u) -> u32 {
  let four = max(max(a, b), max(c, d));
  return max(max(four.x, four.y), max(four.z, four.w));
}

// Of numbers that are not NaN.
fn greatest(thread: u32, number: f32) -> f32 {
  thread_words[thread] = rank_of(number);
  workgroupBarrier();
  if (thread < 16) {
    column_words[thread] = greatest_of_sixteen(column_quad(thread), column_quad(thread + 64),
                                               column_quad(thread + 128),
                                               column_quad(thread + 192));
  }
  workgroupBarrier();
  return float_of_rank(greatest_of_sixteen(row_quad(0), row_quad(4), row_quad(8), row_quad(12)));
}
