// What both entry points do round a kernel's `run`.

const kThreads = 256u;

@group(1) @binding(0) var<uniform> p: Parameters;
@group(1) @binding(1) var<storage, read_write> loops_were_cut: atomic<u32>;

fn ceil_div(count: u32, step: u32) -> u32 {
  return (count + step - 1) / step;
}

fn run_group(id: vec3u, grid: vec3u, thread: u32) {
  let group = id.y * grid.x + id.x;
  if (group >= p.groups) { return; }
  run(group, thread);
  if (kCapsLoops) {
    // Once an invocation has used up its laps, every loop ends after one.
    var laps = 0u;
    while (laps < p.two) { laps++; }
    if (laps != p.two) { atomicStore(&loops_were_cut, 1u); }
  }
}
