// A workgroup merges a query's scores for some keys into its best k so far. Keys come in rising
// order, so a later one loses a tie.
// Uses: common/order

struct Entry { score: f32, index: u32 }

var<workgroup> arrivals: atomic<u32>;
var<workgroup> arrived: u32;
var<workgroup> entries: array<Entry, kThreads>;

// How many threads have said so, and this one's place among them.
fn count_in(thread: u32, is_in: bool) -> vec2u {
  var place = 0u;
  if (is_in) { place = atomicAdd(&arrivals, 1u); }
  workgroupBarrier();
  if (thread == 0) { arrived = atomicExchange(&arrivals, 0u); }
  return vec2(workgroupUniformLoad(&arrived), place);
}

// Of the list, how many are at least as good.
fn slots_before(list: u32, score: f32) -> u32 {
  var range = vec2(0u, p.k);
  while (range.x < range.y) {
    let middle = (range.x + range.y) / 2;
    range = select(vec2(middle + 1, range.y), vec2(range.x, middle),
                   less(best(list + middle), score));
  }
  return range.x;
}

// Of the entries, once they are in order, how many are better.
fn entries_before(count: u32, score: f32) -> u32 {
  var range = vec2(0u, count);
  while (range.x < range.y) {
    let middle = (range.x + range.y) / 2;
    range = select(vec2(range.x, middle), vec2(middle + 1, range.y),
                   less(score, entries[middle].score));
  }
  return range.x;
}

fn store(list: u32, slot: u32, entry: Entry) {
  if (slot >= p.k) { return; }
  set_best(list + slot, entry.score);
  set_indices(list + slot, entry.index);
}

fn merge(thread: u32, list: u32, own: Entry, is_in: bool) {
  let counted = count_in(thread, is_in);
  let count = counted.x;
  if (count == 0) { return; }
  if (is_in) { entries[counted.y] = own; }
  workgroupBarrier();
  var place = 0u;
  for (var i = 0u; i < count; i++) {
    let other = entries[i];
    place += u32(select(less(own.score, other.score), !less(other.score, own.score),
                        other.index < own.index));
  }
  let slot = place + slots_before(list, own.score);
  workgroupBarrier();
  if (is_in) { entries[place] = own; }
  workgroupBarrier();

  // The last slots move first, so that none is overwritten before it is read.
  for (var lap = ceil_div(p.k, kThreads); lap > 0; lap--) {
    let old = (lap - 1) * kThreads + thread;
    let moved = Entry(best(list + old), indices(list + old));
    storageBarrier();
    store(list, old + entries_before(count, moved.score), moved);
  }
  storageBarrier();
  if (is_in) { store(list, slot, own); }
  storageBarrier();
}

fn beats(query: u32, key: u32, bar: f32) -> bool {
  return key < p.key_count && less(bar, scores(query * p.key_count + key));
}

fn run(query: u32, thread: u32) {
  let list = query * p.k;
  for (var slot = thread; slot < p.k && p.first_key == 0; slot += kThreads) {
    store(list, slot, Entry(float_of(kSign | kInfinity), 0xFFFFFFFFu));
  }
  atomicStore(&arrivals, 0u);
  workgroupBarrier();
  storageBarrier();
  for (var first = thread; first - thread < p.key_count; first += 4 * kThreads) {
    let bar = best(list + p.k - 1);
    let hopes = vec4(beats(query, first, bar), beats(query, first + kThreads, bar),
                     beats(query, first + 2 * kThreads, bar),
                     beats(query, first + 3 * kThreads, bar));
    if (count_in(thread, any(hopes)).x == 0) { continue; }
    for (var part = 0u; part < 4; part++) {
      let key = first + part * kThreads;
      let own = Entry(scores(query * p.key_count + key), p.first_key + key);
      merge(thread, list, own, beats(query, key, best(list + p.k - 1)));
    }
  }
}
