// Uses: transformer/cache

fn run(group: u32, thread: u32) {
  let i = group * kThreads + thread;
  let place = place_of(i);
  if (i >= p.count || !place.exists) { return; }
  set_k_cache(place.at, to_half(k(i)));
  set_v_cache(place.at, to_half(v(i)));
}
