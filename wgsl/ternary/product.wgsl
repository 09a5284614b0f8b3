// A workgroup has 32 rows and one column of x. It sums 8 blocks of each row at a time, in integers,
// and a thread for each row then scales and adds them in order.
// Uses: common/floats ternary/layout ternary/blocks

const kLapBlocks = kThreads / kTileRows;
const kInt8Block = 65536u;

struct Part { sum: i32, scale: f32, factor: f32, is_last: u32 }
var<workgroup> parts: array<Part, kThreads>;

fn dot_with(trits: vec4u, place: u32) -> i32 {
  let bytes = limbs4(4 * place);
  return dot4I8Packed(trits.x, bytes.x) + dot4I8Packed(trits.y, bytes.y) +
         dot4I8Packed(trits.z, bytes.z) + dot4I8Packed(trits.w, bytes.w);
}

// 64 times the sum over each limb.
fn word_sums(fast: u32, n: u32, word: u32, begin: u32, end: u32) -> vec3i {
  var own = select(0u, fast, 16 * word < end);
  if (kSplitsWords != 0) { own &= trits_before(word, end) & ~trits_before(word, begin); }
  let trits = (vec4(own) << vec4(6, 4, 2, 0)) & vec4(0xC0C0C0C0);
  let place = (n * p.words + word) * kLimbs;
  if (kLimbs == 1) { return vec3(dot_with(trits, place), 0, 0); }
  return vec3(dot_with(trits, place), dot_with(trits, place + 1), dot_with(trits, place + 2));
}

fn four_words(first: u32) -> vec4u {
  return vec4(words(first), words(first + kTileRows), words(first + 2 * kTileRows),
              words(first + 3 * kTileRows));
}

fn four_sums(four: vec4u, n: u32, word: u32, begin: u32, end: u32) -> vec3i {
  return word_sums(four.x, n, word, begin, end) + word_sums(four.y, n, word + 1, begin, end) +
         word_sums(four.z, n, word + 2, begin, end) + word_sums(four.w, n, word + 3, begin, end);
}

// scale * 2^excess, held to the normal range.
fn shifted(scale: u32, excess: i32) -> u32 {
  let moved = (scale & ~kInfinity) | (u32(clamp(field_of(scale) + excess, 1, 254)) << 23);
  return select(scale, moved, is_normal(scale));
}

fn part_of(row: u32, n: u32, block: u32) -> Part {
  let per_group = ceil_div(p.group_size, kBlock);
  let scale_group = block / per_group;
  let begin = scale_group * p.group_size + block % per_group * kBlock;
  let group_end = min((scale_group + 1) * p.group_size, p.columns);
  let end = min(begin + kBlock, group_end);
  let scale = scales(tiled_index(row, scale_group, p.row_scales));

  var sums = vec3i();
  for (var word = begin / 16; 16 * word < end; word += 8) {
    let low = four_words(tiled_index(row, word, p.row_words));
    let high = four_words(tiled_index(row, word + 4, p.row_words));
    sums += four_sums(low, n, word, begin, end) + four_sums(high, n, word + 4, begin, end);
  }
  let sum = dot(sums >> vec3(6), vec3(1, 256, 65536));
  if (kLimbs == 1) {
    return Part(sum, scale, 1.0,
                u32(end == group_end || (block % per_group + 1) % (kInt8Block / kBlock) == 0));
  }
  let place = factor_place(n, block);
  return Part(sum, float_of(shifted(bits_of(scale), bitcast<i32>(limbs(place + 1)))),
              float_of(limbs(place)), 1);
}

fn run(group: u32, thread: u32) {
  let n = group % p.batch;
  let row = group / p.batch * kTileRows + thread % kTileRows;
  var total = 0.0;
  var sum = 0;
  for (var first = 0u; first < p.blocks; first += kLapBlocks) {
    var own = Part();
    if (first + thread / kTileRows < p.blocks) {
      own = part_of(row, n, first + thread / kTileRows);
    }
    workgroupBarrier();
    parts[thread] = own;
    workgroupBarrier();
    if (thread >= kTileRows) { continue; }
    for (var i = thread; i < kThreads; i += kTileRows) {
      let part = parts[i];
      sum += part.sum;
      if (part.is_last != 0) {
        total = fused(part.scale, mul(f32(sum), part.factor), total);
        sum = 0;
      }
    }
  }
  if (thread < kTileRows && row < p.rows) {
    set_y(row * p.batch + n, select(total, mul(total, x_scales(n)), has_x_scales()));
  }
}
