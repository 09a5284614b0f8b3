// myelin's own exp, with the constants of elementary_constants.hpp.
// Uses: common/floats

// x is at most 0, or NaN, which stays.
fn exp_of_negative(given: f32) -> f32 {
  let x = select(given, -88.0, less(given, -88.0));
  // Adding this rounds to a whole number n, and leaves the exponent field of 2^n in the low bits.
  const kShifter = 0x1.8p23f + 127;
  let shifted = fused(x, 0x1.715476p0f, kShifter);
  let n = add(shifted, -kShifter);
  let r = fused(n, 0x1.05c610p-29f, fused(n, -0x1.62e430p-1f, x));
  var power = fused(0x1.6a4d6ep-10f, r, 0x1.12398ap-7f);
  power = fused(power, r, 0x1.5558b0p-5f);
  power = fused(power, r, 0x1.555492p-3f);
  power = fused(power, r, 0x1.fffffcp-2f);
  power = fused(power, r, 1.0);
  power = fused(power, r, 1.0);
  return mul(power, float_of(bits_of(shifted) << 23));
}
