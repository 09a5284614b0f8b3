// x is the mask.
// Uses: primitives/scanning

fn keep(flag: u32, place: u32, word: u32) {
  if (flag != 0) { set_kept(place, word); }
}

fn emit(first: u32, items: u32, flags: vec4u, places: vec4u) {
  if (p.has_values == 0) {
    let words = source4(first);
    keep(flags.x, places.x, words.x);
    keep(flags.y, places.y, words.y);
    keep(flags.z, places.z, words.z);
    keep(flags.w, places.w, words.w);
    return;
  }
  for (var word = 0u; word < 8; word++) {
    keep(flags[word / 2], 2 * places[word / 2] + word % 2, source(2 * first + word));
  }
}

fn run(group: u32, thread: u32) {
  let total = scan_tile(group, thread);
  if (total.is_here) { set_kept_count(0, total.sum); }
}
