// Unsigned numbers of 64 bits.

struct Wide { high: u32, low: u32 }

fn wide_product(a: u32, b: u32) -> Wide {
  let lows = (a & 0xFFFF) * (b & 0xFFFF);
  let first = (a >> 16) * (b & 0xFFFF) + (lows >> 16);
  let second = (a & 0xFFFF) * (b >> 16) + (first & 0xFFFF);
  return Wide((a >> 16) * (b >> 16) + (first >> 16) + (second >> 16), a * b);
}
