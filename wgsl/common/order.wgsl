// The bits of floats, and comparisons made of them: WGSL lets a compiler assume that no NaN occurs.

const kSign = 0x80000000u;
const kInfinity = 0x7F800000u;
const kLeastNormal = 0x00800000u;
const kNan = 0x7FFFFFFFu;

fn bits_of(x: f32) -> u32 { return bitcast<u32>(x); }
fn float_of(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn is_nan(x: f32) -> bool { return (bits_of(x) & ~kSign) > kInfinity; }

fn flush_bits(bits: u32) -> u32 { return select(bits, bits & kSign, (bits & kInfinity) == 0); }
fn flush(x: f32) -> f32 { return float_of(flush_bits(bits_of(x))); }

// Both zeros and all subnormals share one rank. All NaNs share the last.
fn float_rank(bits: u32) -> u32 {
  let magnitude = flush_bits(bits) & ~kSign;
  let rank = select(kSign + magnitude, kSign - magnitude, bits >= kSign);
  return select(rank, 0xFFFFFFFFu, magnitude > kInfinity);
}
fn rank_of(x: f32) -> u32 { return float_rank(bits_of(x)); }
fn float_of_rank(rank: u32) -> f32 {
  return float_of(select(rank - kSign, kSign | (kSign - rank), rank < kSign));
}

fn less(a: f32, b: f32) -> bool { return rank_of(a) < rank_of(b) && !is_nan(b); }
