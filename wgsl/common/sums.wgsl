// Integer sums over a workgroup, four at a time.

struct Sums { before: vec4u, total: vec4u }

var<workgroup> running_sums: array<vec4u, kThreads>;

fn sums_of(thread: u32, own: vec4u) -> Sums {
  var sum = own;
  workgroupBarrier();
  running_sums[thread] = sum;
  for (var distance = 1u; distance < kThreads; distance *= 2) {
    workgroupBarrier();
    if (thread >= distance) { sum += running_sums[thread - distance]; }
    workgroupBarrier();
    running_sums[thread] = sum;
  }
  workgroupBarrier();
  return Sums(sum - own, running_sums[kThreads - 1]);
}
