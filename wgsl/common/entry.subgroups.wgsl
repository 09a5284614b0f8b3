// Threads are numbered by their subgroups, since local_invocation_index need not be.
// Uses: common/group

var<private> subgroup: u32;
var<private> subgroups: u32;
var<private> lane: u32;

@compute @workgroup_size(kThreads)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u,
        @builtin(subgroup_id) own_subgroup: u32, @builtin(num_subgroups) count: u32,
        @builtin(subgroup_invocation_id) own_lane: u32) {
  subgroup = own_subgroup;
  subgroups = count;
  lane = own_lane;
  run_group(id, grid, subgroup * (kThreads / subgroups) + lane);
}
