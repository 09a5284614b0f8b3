// A workgroup has 32 rows and one column of x. A thread sums one block of four rows in integers,
// so that they share its limbs. A thread for each row then scales and adds the blocks in order.
// Unless kIsRagged, a block is eight whole words, of which any past the row's end are zeros.
// Uses: common/floats ternary/layout ternary/blocks

const kRowQuads = kTileRows / 4;
const kLapBlocks = kThreads / kRowQuads;
const kInt8Block = 65536u;

struct Part { sums: vec4i, scales: vec4f, factor: f32, is_last: u32 }
var<workgroup> parts: array<Part, kThreads>;

// Four trits of each row, times four bytes.
fn dots(trits: vec4u, bytes: u32) -> vec4i {
  return vec4(dot4I8Packed(trits.x, bytes), dot4I8Packed(trits.y, bytes),
              dot4I8Packed(trits.z, bytes), dot4I8Packed(trits.w, bytes));
}

fn limb_sums(fast: vec4u, place: u32) -> vec4i {
  let bytes = limbs4(4 * place);
  let top = vec4(0xC0C0C0C0u);
  return dots((fast << vec4(6)) & top, bytes.x) + dots((fast << vec4(4)) & top, bytes.y) +
         dots((fast << vec4(2)) & top, bytes.z) + dots(fast & top, bytes.w);
}

// 64 times the sums over each limb.
var<private> low: vec4i;
var<private> middle: vec4i;
var<private> high: vec4i;

fn add_word(fast: vec4u, n: u32, word: u32, begin: u32, end: u32) {
  var own = fast;
  if (kIsRagged != 0) { own &= vec4(trits_before(word, end) & ~trits_before(word, begin)); }
  let place = (n * p.words + word) * kLimbs;
  low += limb_sums(own, place);
  if (kLimbs == 1) { return; }
  middle += limb_sums(own, place + 1);
  high += limb_sums(own, place + 2);
}

fn add_four_words(row: u32, n: u32, word: u32, begin: u32, end: u32) {
  let at = tiled_index(row, word, p.row_words) + kTileRows * vec4u(0, 1, 2, 3);
  let fast = array(words4(at.x), words4(at.y), words4(at.z), words4(at.w));
  add_word(fast[0], n, word, begin, end);
  add_word(fast[1], n, word + 1, begin, end);
  add_word(fast[2], n, word + 2, begin, end);
  add_word(fast[3], n, word + 3, begin, end);
}

// scale * 2^excess, held to the normal range.
fn shifted(scale: f32, excess: i32) -> f32 {
  let bits = bits_of(scale);
  let moved = (bits & ~kInfinity) | (u32(clamp(field_of(bits) + excess, 1, 254)) << 23);
  return float_of(select(bits, moved, is_normal(bits)));
}

fn part_of(row: u32, n: u32, block: u32) -> Part {
  let per_group = ceil_div(p.group_size, kBlock);
  let scale_group = block / per_group;
  let begin = scale_group * p.group_size + block % per_group * kBlock;
  let group_end = min((scale_group + 1) * p.group_size, p.columns);
  let end = min(begin + kBlock, group_end);
  let four = scales4(tiled_index(row, scale_group, p.row_scales));

  low = vec4i();
  middle = vec4i();
  high = vec4i();
  for (var word = begin / 16; 16 * word < end; word += 4) {
    add_four_words(row, n, word, begin, end);
  }
  let sums = (low >> vec4(6)) + middle * 4 + high * 1024;
  if (kLimbs == 1) {
    return Part(sums, four, 1.0,
                u32(end == group_end || (block % per_group + 1) % (kInt8Block / kBlock) == 0));
  }
  let place = factor_place(n, block);
  let excess = bitcast<i32>(limbs(place + 1));
  return Part(sums, vec4(shifted(four.x, excess), shifted(four.y, excess), shifted(four.z, excess),
                         shifted(four.w, excess)), float_of(limbs(place)), 1);
}

// A row's blocks so far: those that are scaled, and the sum of the rest.
struct Total { scaled: f32, rest: i32 }

fn with_part(total: Total, block: u32, row: u32) -> Total {
  let at = block * kRowQuads + row / 4;
  let sum = total.rest + parts[at].sums[row % 4];
  let scaled = fused(parts[at].scales[row % 4], mul(f32(sum), parts[at].factor), total.scaled);
  let is_last = parts[at].is_last != 0;
  return Total(select(total.scaled, scaled, is_last), select(sum, 0, is_last));
}

fn run(group: u32, thread: u32) {
  let n = group % p.batch;
  let first_row = group / p.batch * kTileRows;
  var total = Total();
  for (var first = 0u; first < p.blocks; first += kLapBlocks) {
    let block = first + thread / kRowQuads;
    var own = Part();
    if (block < p.blocks) { own = part_of(first_row + thread % kRowQuads * 4, n, block); }
    workgroupBarrier();
    parts[thread] = own;
    workgroupBarrier();
    if (thread >= kTileRows) { continue; }
    for (var i = 0u; i < min(p.blocks - first, kLapBlocks); i += 4) {
      total = with_part(with_part(total, i, thread), i + 1, thread);
      total = with_part(with_part(total, i + 2, thread), i + 3, thread);
    }
  }
  let row = first_row + thread;
  if (thread < kTileRows && row < p.rows) {
    set_y(row * p.batch + n, select(total.scaled, mul(total.scaled, x_scales(n)), has_x_scales()));
  }
}
