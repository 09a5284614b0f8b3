// A workgroup turns 256 floats of a column of x into limbs. It reads all of each block that they
// touch.
// Uses: common/order ternary/blocks

// The bits of each block's largest magnitude.
var<workgroup> largest: array<atomic<u32>, kThreads>;
var<workgroup> split: array<u32, kThreads>;

fn note(k: u32, n: u32, first_block: u32) {
  let block = block_of(k) - first_block;
  if (k < p.columns && block < kThreads) {
    atomicMax(&largest[block], bits_of(x(k * p.batch + n)) & ~kSign);
  }
}

// To the nearest, ties to even, in units of 2^-22 of the power of two above the block.
fn integer_of(bits: u32, top_field: u32) -> u32 {
  let field = (bits & kInfinity) >> 23;
  let digits = select((bits % kLeastNormal) + kLeastNormal, 0u, field == 0);
  let places = min(top_field - field + 2, 25);
  let magnitude = (digits + (1u << (places - 1)) - 1 + ((digits >> places) & 1)) >> places;
  return select(magnitude, 0 - magnitude, bits >= kSign);
}

fn run(group: u32, thread: u32) {
  let n = group % p.batch;
  let first = group / p.batch * kThreads;
  let k = first + thread;
  let first_block = block_of(first);
  atomicStore(&largest[thread], 0u);
  workgroupBarrier();
  note(k, n, first_block);
  note(select(k + kBlock, k - kBlock, thread < kBlock), n, first_block);
  workgroupBarrier();

  if (k < p.columns) {
    let top_field = atomicLoad(&largest[block_of(k) - first_block]) >> 23;
    split[thread] = (integer_of(bits_of(x(k * p.batch + n)), top_field) + 0x8080) ^ 0x8080;
    if (k % p.group_size % kBlock == 0) {
      let unit = i32(top_field) - 148;
      let exponent = clamp(unit, -126, 98);
      let place = factor_place(n, block_of(k));
      set_limbs(place, select(u32(exponent + 127) << 23, kNan, top_field == 255));
      set_limbs(place + 1, bitcast<u32>(unit - exponent));
    }
  }
  workgroupBarrier();

  let word = first / 16 + thread / 12;
  if (thread >= 16 * 12 || word >= p.words) { return; }
  let at = thread / 12 * 16 + thread % 4 * 4;
  let shift = vec4(thread / 4 % 3 * 8);
  let bytes = (vec4(split[at], split[at + 1], split[at + 2], split[at + 3]) >> shift) & vec4(0xFF);
  set_limbs((n * p.words + word) * 12 + thread % 12,
            dot(bytes, vec4(1u, 1u << 8, 1u << 16, 1u << 24)));
}
