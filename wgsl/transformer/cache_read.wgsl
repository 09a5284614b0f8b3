// Uses: transformer/cache

fn run(group: u32, thread: u32) {
  let i = group * kThreads + thread;
  if (i >= p.count) { return; }
  let place = place_of(i);
  set_k(i, select(0.0, from_half(k_cache(place.at)), place.exists));
  set_v(i, select(0.0, from_half(v_cache(place.at)), place.exists));
}
