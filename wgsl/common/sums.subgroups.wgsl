// sums.wgsl, for subgroups of any size from 4.

struct Sums { before: vec4u, total: vec4u }

var<workgroup> subgroup_sums: array<vec4u, kThreads / 4>;

fn sums_of(thread: u32, own: vec4u) -> Sums {
  var sums = Sums(subgroupExclusiveAdd(own), vec4u());
  workgroupBarrier();
  if (lane == kThreads / subgroups - 1) { subgroup_sums[subgroup] = sums.before + own; }
  workgroupBarrier();
  for (var other = 0u; other < subgroups; other++) {
    let sum = subgroup_sums[other];
    if (other < subgroup) { sums.before += sum; }
    sums.total += sum;
  }
  return sums;
}
