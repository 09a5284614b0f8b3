// The float model's fma, division and square root in integers, correctly rounded and flushed.
// Uses: common/order common/wide

fn field_of(bits: u32) -> i32 { return i32((bits & kInfinity) >> 23); }
fn significand_of(bits: u32) -> u32 { return (bits & (kLeastNormal - 1)) | kLeastNormal; }
fn is_normal(bits: u32) -> bool { return u32(field_of(bits) - 1) < 254; }

// `digits` has its top bit set, and its lowest if any that follow are.
fn rounded(sign: u32, field: i32, digits: u32) -> u32 {
  let up = ((digits & 0xFF) + ((digits >> 8) & 1) + 0x7F) >> 8;
  let magnitude = (u32(field - 1) << 23) + (digits >> 8) + up;
  let finite = select(magnitude, 0u, field < 0 || magnitude < kLeastNormal);
  return sign | select(finite, kInfinity, field > 254);
}

// x, in units of 2^places. The lowest bit says whether any were lost.
fn shifted_down(x: Wide, places: u32) -> Wide {
  let far = places >= 32;
  let high = select(x.high, 0u, far);
  let low = select(x.low, x.high, far);
  let rest = min(places, 63) % 32;
  let lost = (far && x.low != 0) || (low & ((1u << rest) - 1)) != 0;
  return Wide(high >> rest, (low >> rest) | ((high << 1) << (31 - rest)) | u32(lost));
}

fn negated_if(x: Wide, negative: bool) -> Wide {
  return Wide(select(x.high, ~x.high + u32(x.low == 0), negative),
              select(x.low, 0 - x.low, negative));
}

fn exact_fma(a: u32, b: u32, c: u32) -> u32 {
  let sign = (a ^ b) & kSign;
  let has_addend = is_normal(c);
  let product_field = field_of(a) + field_of(b) - 127;
  let field = select(product_field, max(product_field, field_of(c)), has_addend);
  // Bit 60 of both stands for 2^(field - 127).
  let product = shifted_down(wide_product(significand_of(a) << 7, significand_of(b) << 7),
                             u32(field - product_field));
  let aligned = shifted_down(Wide(select(0u, significand_of(c) << 5, has_addend), 0),
                             u32(field - field_of(c)));
  let addend = negated_if(aligned, (c & kSign) != sign);
  let low = product.low + addend.low;
  let high = product.high + addend.high + u32(low < addend.low);
  let sum = negated_if(Wide(high, low), high >= kSign);

  let top = select(sum.high, sum.low, sum.high == 0);
  let next = select(sum.low, 0u, sum.high == 0);
  let zeros = countLeadingZeros(top | 1);
  let digits = (top << zeros) | ((next >> 1) >> (31 - zeros)) | u32((next << zeros) != 0);
  let places = i32(zeros) + select(0, 32, sum.high == 0);
  let result = select(rounded(sign ^ (high & kSign), field + 3 - places, digits), 0u, top == 0);

  // A product of 0, infinity or NaN needs no rounding.
  let plain = flush(float_of(a)) * flush(float_of(b)) + flush(float_of(c));
  return select(bits_of(plain), select(result, c, field_of(c) == 255),
                is_normal(a) && is_normal(b));
}

// The adapter's quotient may be a few places off, which the remainder mends.
fn exact_quotient(a: u32, b: u32) -> u32 {
  let sign = (a ^ b) & kSign;
  if (!is_normal(a) || !is_normal(b)) {
    let undefined = field_of(a) == field_of(b) || max(a & ~kSign, b & ~kSign) > kInfinity;
    return select(sign | select(0u, kInfinity, field_of(a) > field_of(b)), kNan, undefined);
  }
  let divisor = significand_of(b);
  let doubled = u32(significand_of(a) < divisor);
  let dividend = significand_of(a) << doubled;
  let too_low = u32(f32(dividend) / f32(divisor) * 0x1p25f) - 64;
  let remainder = (dividend << 25) - too_low * divisor;
  let digits = ((too_low + remainder / divisor) << 6) | u32(remainder % divisor != 0);
  return rounded(sign, field_of(a) - field_of(b) + 127 - i32(doubled), digits);
}

// Of a number that is not negative.
fn exact_root(x: u32) -> u32 {
  if (!is_normal(x)) { return flush_bits(x); }
  let square = significand_of(x) << u32(1 - field_of(x) % 2);
  let too_low = u32(sqrt(f32(square) * 0x1p25f)) - 24;
  let near = too_low + ((square << 25) - too_low * too_low) / (2 * too_low);
  let remainder = (square << 25) - near * near;
  let digits = ((near - u32(remainder >= kSign)) << 7) | u32(remainder != 0);
  return rounded(0, (field_of(x) + 127) / 2, digits);
}
