// The fast layout of bits/ternary_layout.hpp.

const kTileRows = 32u;

fn tiled_index(row: u32, item: u32, items: u32) -> u32 {
  return (row / kTileRows * items + item) * kTileRows + row % kTileRows;
}

fn transpose_fields(word: u32) -> u32 {
  let inner = ((word >> 6) ^ word) & 0x00CC00CC;
  let half = word ^ inner ^ (inner << 6);
  let outer = ((half >> 12) ^ half) & 0x0000F0F0;
  return half ^ outer ^ (outer << 12);
}

// The bits of a row's fast word that hold the columns before this one.
fn trits_before(word: u32, column: u32) -> u32 {
  let count = min(max(column, 16 * word) - 16 * word, 16);
  return transpose_fields(~((0xFFFFFFFFu << count) << count));
}
