// What fma does, and whether long loops run to their end.

fn run(group: u32, thread: u32) {
  if (thread != 0) { return; }
  set_found(0, bitcast<u32>(fma(p.near_one, p.near_one, -p.one)));
  set_found(1, bitcast<u32>(fma(p.least_normal, p.one / 2, p.minus_zero)));
  set_found(2, bitcast<u32>(fma(p.subnormal, p.one * 4, p.minus_zero)));
  var laps = 0u;
  while (laps < p.laps) { laps++; }
  set_found(3, laps);
}
