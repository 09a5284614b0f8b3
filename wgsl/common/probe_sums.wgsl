// Each thread's number, if sums_of works.
// Uses: common/sums

fn run(group: u32, thread: u32) {
  set_found(thread, sums_of(thread, vec4u(1)).before.w);
}
