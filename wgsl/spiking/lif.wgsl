// A thread keeps a neuron through the ticks. After each 32, the workgroup turns its threads' bits
// for those ticks into words of spikes.
// Uses: common/floats

const kToValue = 0u;
const kSnnTorch = 2u;
const kMostSpikes = 16777216.0;

struct Neuron { decay: f32, threshold: f32, reset: f32, gain: f32, bias: f32 }

var<private> v: f32;
var<private> resting: u32;
var<workgroup> histories: array<u32, kThreads>;

fn is_over(level: f32) -> bool {
  return less(level, v) || (p.strict == 0 && rank_of(v) == rank_of(level) && !is_nan(v));
}

fn thresholds_in(level: f32) -> u32 {
  let ratio = div(v, level);
  if (!less(1.0, ratio)) { return 1; }
  return u32(select(kMostSpikes, ratio, less(ratio, kMostSpikes)));
}

fn tick(neuron: Neuron, current: f32) -> u32 {
  if (resting > 0) {
    resting--;
    if (p.rule == kToValue) { v = neuron.reset; }
    return 0;
  }
  let taken = u32(p.rule == kSnnTorch && is_over(neuron.threshold));
  v = fused(neuron.decay, v, fused(neuron.gain, current, neuron.bias));
  if (taken != 0) { v = add(v, negated(neuron.threshold)); }
  var fired = u32(is_over(neuron.threshold));
  if (fired != 0 && p.multi_spike != 0) { fired = thresholds_in(neuron.threshold); }
  if (p.rule == kToValue) {
    if (fired != 0) { v = neuron.reset; }
  } else if (fired != taken) {
    v = fused(f32(bitcast<i32>(taken - fired)), neuron.threshold, v);
  }
  if (less(v, p.least)) { v = flush(p.least); }
  if (fired != 0) { resting = p.refractory_ticks; }
  return fired;
}

fn run(group: u32, thread: u32) {
  let sample = group % p.batch;
  let first = group / p.batch * kThreads;
  let i = first + thread;
  let neuron = Neuron(select(p.decay, decays(i), has_decays()),
                      select(p.threshold, thresholds(i), has_thresholds()),
                      flush(select(p.reset, resets(i), has_resets())),
                      select(p.gain, gains(i), has_gains()),
                      select(p.bias, biases(i), has_biases()));
  v = membrane(sample * p.neurons + i);
  resting = refractory(sample * p.neurons + i);
  let words = ceil_div(p.neurons, 32);
  for (var start = 0u; start < p.ticks; start += 32) {
    var history = 0u;
    for (var t = start; t < min(start + 32, p.ticks) && i < p.neurons; t++) {
      let at = (t * p.batch + sample) * p.neurons + i;
      let fired = tick(neuron, currents(at));
      history |= u32(fired != 0) << (t % 32);
      if (has_counts()) { set_counts(at, fired); }
      if (has_membranes()) { set_membranes(at, v); }
    }
    workgroupBarrier();
    histories[thread] = history;
    workgroupBarrier();
    let t = start + thread / 8;
    let word = first / 32 + thread % 8;
    if (has_spikes() && t < p.ticks && word < words) {
      var bits = 0u;
      for (var bit = 0u; bit < 32; bit++) {
        bits |= ((histories[thread % 8 * 32 + bit] >> (t % 32)) & 1) << bit;
      }
      set_spikes((t * p.batch + sample) * words + word, bits);
    }
  }
  if (i < p.neurons) {
    set_membrane(sample * p.neurons + i, v);
    set_refractory(sample * p.neurons + i, resting);
  }
}
