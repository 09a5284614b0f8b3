// A thread makes a fast word and a fast scale. Padding gets zeros.
// Uses: ternary/layout

fn row_of(i: u32, items: u32) -> u32 { return i / kTileRows / items * kTileRows + i % kTileRows; }

fn run(group: u32, thread: u32) {
  let i = group * kThreads + thread;
  if (i < p.word_count) {
    let row = row_of(i, p.row_words);
    let word = i / kTileRows % p.row_words;
    let packed = select(0u, words(row * ceil_div(p.columns, 16) + word), row < p.rows);
    let nonzero = (packed ^ (packed >> 1)) & 0x55555555;
    let trits = nonzero | ((nonzero & (packed >> 1)) << 1);
    set_fast_words(i, transpose_fields(trits) & trits_before(word, p.columns));
  }
  if (i < p.scale_count) {
    let row = row_of(i, p.row_scales);
    set_fast_scales(i, select(0.0, scales(row * p.row_scales + i / kTileRows % p.row_scales),
                              row < p.rows));
  }
}
