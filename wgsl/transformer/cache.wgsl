// Halves and positions. WGSL's own conversions may flush, and round as they like.
// Uses: common/order

fn from_half(half: u32) -> f32 {
  let magnitude = half & 0x7FFF;
  let normal = (magnitude << 13) + select(112u << 23, 224u << 23, magnitude >= 0x7C00);
  return float_of(((half & 0x8000) << 16) |
                  select(normal, bits_of(f32(magnitude) * 0x1p-24f), magnitude < 0x400));
}

fn to_half(x: f32) -> u32 {
  if (is_nan(x)) { return 0x7FFF; }
  let magnitude = min(bits_of(x) & ~kSign, 143u << 23);
  let field = magnitude >> 23;
  let is_small = field < 113;
  let digits = select(magnitude - (112u << 23), (magnitude % kLeastNormal) + kLeastNormal,
                      is_small);
  let places = select(13u, min(126 - field, 25), is_small);
  let half = (digits + (1u << (places - 1)) - 1 + ((digits >> places) & 1)) >> places;
  return ((bits_of(x) >> 16) & 0x8000) | half;
}

// How many of its sequence's tokens there are, up to this one of the call.
fn count_to(token: u32) -> u32 {
  let later = p.tokens - 1 - token % p.tokens;
  return max(lengths(token / p.tokens), later) - later;
}

struct Place { exists: bool, at: u32 }

fn place_of(element: u32) -> Place {
  let token = element / p.width;
  let position = count_to(token) - 1;
  return Place(position < p.capacity,
               (token / p.tokens * p.capacity + position) * p.width + element % p.width);
}
