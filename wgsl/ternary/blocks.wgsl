// A row is cut into blocks: each scale group from its start, 128 columns at a time.
//
// For each column of x and each word of a row, `limbs` has 16 bytes of each limb. From
// p.first_factor on, each block of each column has a factor and an excess, as in
// bits/block_scale.hpp.

const kBlock = 128u;

fn block_of(column: u32) -> u32 {
  return column / p.group_size * ceil_div(p.group_size, kBlock) + column % p.group_size / kBlock;
}

fn factor_place(n: u32, block: u32) -> u32 { return p.first_factor + 2 * (n * p.blocks + block); }
