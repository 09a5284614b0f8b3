// A workgroup takes one head of one token through its tiles of keys. y holds the running sums.
// Uses: common/exp common/halving transformer/cache

const kKeyTile = 128u;
const kLowest = -0x1.fffffep127f;

var<workgroup> weights: array<f32, kThreads>;

fn score_of(query: u32, key: u32) -> f32 {
  var sum = 0.0;
  for (var i = 0u; i < p.head_size; i++) {
    sum = fused(q(query + i), from_half(k_cache(key + i)), sum);
  }
  return mul(sum, p.scale);
}

fn run(head: u32, thread: u32) {
  let token = head / p.heads;
  let query = head * p.head_size;
  let keys = min(count_to(token), p.capacity);
  let first_key = token / p.tokens * p.capacity * p.width +
                  head % p.heads / p.shared_by * p.head_size;
  var peak = kLowest;
  var total = 0.0;
  for (var first = 0u; first < keys; first += kKeyTile) {
    let count = min(keys - first, kKeyTile);
    let tile = first_key + first * p.width;
    var score = float_of(kSign | kInfinity);
    if (thread < count) { score = score_of(query, tile + thread * p.width); }
    let tile_peak = greatest(thread, select(kLowest, score, less(kLowest, score)));
    weights[thread] = exp_of_negative(add(score, negated(tile_peak)));
    let tile_total = halving_sum(thread, weights[thread]);

    let gap = add(peak, negated(tile_peak));
    let factor = exp_of_negative(float_of(bits_of(gap) | kSign));
    let rises = less(peak, tile_peak);
    let blend = select(vec2(1.0, factor), vec2(factor, 1.0), rises);
    peak = select(peak, tile_peak, rises);
    total = fused(tile_total, blend.y, mul(total, blend.x));
    for (var i = thread; i < p.head_size; i += kThreads) {
      var sum = 0.0;
      for (var key = 0u; key < count; key++) {
        sum = fused(weights[key], from_half(v_cache(tile + key * p.width + i)), sum);
      }
      set_y(query + i, fused(sum, blend.y, mul(select(y(query + i), 0.0, first == 0), blend.x)));
    }
  }
  for (var i = thread; i < p.head_size; i += kThreads) {
    set_y(query + i, select(add(div(y(query + i), total), zero()), 0.0, bits_of(total) == 0));
  }
}
