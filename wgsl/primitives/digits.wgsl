// A pass of the sort has a workgroup for each tile. Those that run together then write side by side,
// which the cache merges. `offsets` has a row for each digit, with a column for each tile, and then
// each digit's total.
// Uses: primitives/tile primitives/rank

const kDigits = 256u;

fn tile_end(group: u32) -> u32 { return min((group + 1) * kTile, item_count()); }

fn digit_of(key: u32) -> u32 { return ((key_rank(key) & p.key_mask) >> p.shift) % kDigits; }
