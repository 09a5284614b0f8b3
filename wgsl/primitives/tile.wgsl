// A workgroup's tile is four rows, in each of which a thread has four neighbours.

const kTile = 4096u;

// At each level above 0 there is an item for each tile of the level below.
fn item_count() -> u32 {
  let items = select(p.capacity, min(count(0), p.capacity), has_count());
  return ceil_div(items, 1u << (12 * p.level));
}

fn row_starts(group: u32, thread: u32) -> vec4u {
  return group * kTile + thread * 4 + vec4u(0, 1024, 2048, 3072);
}

fn is_item(first: u32, items: u32) -> vec4<bool> { return first + vec4u(0, 1, 2, 3) < vec4(items); }
