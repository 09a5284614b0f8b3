// A thread makes a word of spikes. The constants are those of philox_constants.hpp.
// Uses: common/order common/wide

fn philox(counter: vec4u) -> vec4u {
  var words = counter;
  var key = vec2(p.seed_low, p.seed_high);
  for (var lap = 0; lap < 10; lap++) {
    let of_x = wide_product(words.x, 0xD2511F53u);
    let of_z = wide_product(words.z, 0xCD9E8D57u);
    words = vec4(of_z.high ^ words.y ^ key.x, of_z.low, of_x.high ^ words.w ^ key.y, of_x.low);
    key += vec2(0x9E3779B9u, 0xBB67AE85u);
  }
  return words;
}

// Whether draw < rate * 2^32, exactly.
fn fires(rate: f32, draw: u32) -> bool {
  let field = bits_of(rate) >> 23;
  let digits = (bits_of(rate) % kLeastNormal) + kLeastNormal;
  let last = select((digits - 1) >> min(118 - field, 24), (digits << (field - 118)) - 1,
                    field >= 118);
  return less(0.0, rate) && (field >= 127 || draw <= last);
}

fn run(group: u32, thread: u32) {
  let i = group * kThreads + thread;
  if (i >= p.count) { return; }
  let words = ceil_div(p.neurons, 32);
  let sample = i / words % p.batch;
  let first = i % words * 32;
  var word = 0u;
  var draws = vec4u();
  for (var bit = 0u; bit < 32 && first + bit < p.neurons; bit++) {
    if (bit % 4 == 0) {
      draws = philox(vec4((first + bit) / 4, p.first_tick + i / words / p.batch,
                          p.first_sample + sample, 0));
    }
    word |= u32(fires(rates(sample * p.neurons + first + bit), draws.x)) << bit;
    draws = draws.yzwx;
  }
  set_spikes(i, word);
}
