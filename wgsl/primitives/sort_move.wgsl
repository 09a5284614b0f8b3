// Moves a tile's items to their places for one digit, a lap at a time. Each team of 32 threads
// ranks 256 neighbours. The lap is then put in order here, so that neighbours are written together.
// Uses: common/sums primitives/digits

const kLap = 2048u;

// For each team and digit, a bit for each thread that has it. Later, the lap in order.
var<workgroup> cells: array<atomic<u32>, kLap>;
// 16 bits for each team and digit: its count, and then its first place in the lap. Later, a word
// for each digit: what takes a place in the lap to one in the result.
var<workgroup> counters: array<atomic<u32>, kLap / 2>;

fn counter_of(thread: u32, digit: u32) -> u32 {
  return (atomicLoad(&counters[thread / 64 * kDigits + digit]) >> (thread / 32 % 2 * 16)) & 0xFFFF;
}

// How many of the team's items with this digit come before.
fn rank_in_team(thread: u32, digit: u32) -> u32 {
  let cell = thread / 32 * kDigits + digit;
  let own = 1u << (thread % 32);
  atomicOr(&cells[cell], own);
  workgroupBarrier();
  let peers = atomicLoad(&cells[cell]);
  let rank = counter_of(thread, digit) + countOneBits(peers & (own - 1));
  workgroupBarrier();
  atomicAnd(&cells[cell], ~own);
  if (peers / 2 < own) {
    atomicAdd(&counters[thread / 64 * kDigits + digit],
              countOneBits(peers) << (thread / 32 % 2 * 16));
  }
  return rank;
}

struct Four { keys: vec4u, values: vec4u, digits: vec4u }

// What lies past the end comes last, and is never written.
fn load_four(first: u32, end: u32) -> Four {
  let at = first + vec4u(0, 32, 64, 96);
  let words = at * p.stride;
  let four = vec4(keys(words.x), keys(words.y), keys(words.z), keys(words.w));
  let digits = vec4(digit_of(four.x), digit_of(four.y), digit_of(four.z), digit_of(four.w));
  return Four(four, vec4(values(words.x), values(words.y), values(words.z), values(words.w)),
              select(vec4(kDigits - 1), digits, at < vec4(end)));
}

fn ranks_in_team(thread: u32, digits: vec4u) -> vec4u {
  return vec4(rank_in_team(thread, digits.x), rank_in_team(thread, digits.y),
              rank_in_team(thread, digits.z), rank_in_team(thread, digits.w));
}

fn counters_of(thread: u32, digits: vec4u) -> vec4u {
  return vec4(counter_of(thread, digits.x), counter_of(thread, digits.y),
              counter_of(thread, digits.z), counter_of(thread, digits.w));
}

fn put(places: vec4u, words: vec4u) {
  atomicStore(&cells[places.x], words.x);
  atomicStore(&cells[places.y], words.y);
  atomicStore(&cells[places.z], words.z);
  atomicStore(&cells[places.w], words.w);
}

fn put_counters(places: vec4u, words: vec4u) {
  atomicStore(&counters[places.x], words.x);
  atomicStore(&counters[places.y], words.y);
  atomicStore(&counters[places.z], words.z);
  atomicStore(&counters[places.w], words.w);
}

fn write_key(place: u32, items: u32) -> u32 {
  let key = atomicLoad(&cells[place]);
  let word = (atomicLoad(&counters[digit_of(key)]) + place) * p.sorted_stride;
  if (place < items) { set_sorted_keys(word, key); }
  return word;
}

fn write_keys(places: vec4u, items: u32) -> vec4u {
  return vec4(write_key(places.x, items), write_key(places.y, items), write_key(places.z, items),
              write_key(places.w, items));
}

fn write_values(places: vec4u, items: u32, words: vec4u) {
  if (places.x < items) { set_sorted_values(words.x, atomicLoad(&cells[places.x])); }
  if (places.y < items) { set_sorted_values(words.y, atomicLoad(&cells[places.y])); }
  if (places.z < items) { set_sorted_values(words.z, atomicLoad(&cells[places.z])); }
  if (places.w < items) { set_sorted_values(words.w, atomicLoad(&cells[places.w])); }
}

fn run(group: u32, thread: u32) {
  let end = tile_end(group);
  let own_low = thread + kThreads * vec4u(0, 1, 2, 3);
  let own_high = own_low + kLap / 2;
  // Each thread keeps the next place of the digit that has its number.
  var next = sums_of(thread, vec4(offsets(kDigits * p.most_tiles + thread), 0, 0, 0)).before.x +
             offsets(thread * p.most_tiles + group);
  for (var first = group * kTile; first < end; first += kLap) {
    let start = first + thread / 32 * 256 + thread % 32;
    let low = load_four(start, end);
    let high = load_four(start + 128, end);
    put(own_low, vec4u());
    put(own_high, vec4u());
    put_counters(own_low, vec4u());
    workgroupBarrier();
    var low_places = ranks_in_team(thread, low.digits);
    var high_places = ranks_in_team(thread, high.digits);
    workgroupBarrier();

    let packed = vec4(atomicLoad(&counters[own_low.x]), atomicLoad(&counters[own_low.y]),
                      atomicLoad(&counters[own_low.z]), atomicLoad(&counters[own_low.w]));
    let evens = packed & vec4(0xFFFF);
    let pairs = evens + (packed >> vec4(16));
    let total = pairs.x + pairs.y + pairs.z + pairs.w;
    let lower = sums_of(thread, vec4(total, 0, 0, 0)).before.x;
    let firsts = lower + vec4(0, pairs.x, pairs.x + pairs.y, total - pairs.w);
    put_counters(own_low, firsts | ((firsts + evens) << vec4(16)));
    workgroupBarrier();
    low_places += counters_of(thread, low.digits);
    high_places += counters_of(thread, high.digits);
    workgroupBarrier();

    atomicStore(&counters[thread], next - lower);
    next += total;
    put(low_places, low.keys);
    put(high_places, high.keys);
    workgroupBarrier();
    let items = end - first;
    let low_words = write_keys(own_low, items);
    let high_words = write_keys(own_high, items);
    workgroupBarrier();
    if (has_values()) {
      put(low_places, low.values);
      put(high_places, high.values);
      workgroupBarrier();
      write_values(own_low, items, low_words);
      write_values(own_high, items, high_words);
    }
  }
}
