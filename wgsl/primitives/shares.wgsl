// A pass of the sort cuts the items into one share for each workgroup. `offsets` has a row for each
// digit, with a column for each share, and then each digit's total.
// Uses: primitives/tile primitives/rank

const kDigits = 256u;
const kLap = 2048u;

fn share_count() -> u32 { return clamp(ceil_div(item_count(), kTile), 1, p.most_shares); }

struct Share { first: u32, end: u32 }

fn share_of(group: u32) -> Share {
  let size = ceil_div(ceil_div(item_count(), kLap), share_count()) * kLap;
  let first = min(min(group, share_count()) * size, item_count());
  return Share(first, min(first + size, item_count()));
}

fn digit_of(key: u32) -> u32 { return ((key_rank(key) & p.key_mask) >> p.shift) % kDigits; }
