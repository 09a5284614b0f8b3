// A tile of integer terms: x itself, or 1 for each x that is not 0, or for each that starts a run.
// Uses: common/sums primitives/tile primitives/rank

const kFlags = 1u;
const kHeads = 2u;

fn ranks_of(keys: vec4u) -> vec4u {
  return vec4(key_rank(keys.x), key_rank(keys.y), key_rank(keys.z), key_rank(keys.w));
}

fn terms_at(first: u32, items: u32) -> vec4u {
  var terms = x4(first);
  if (kTerms == kFlags) { terms = vec4u(terms != vec4u()); }
  if (kTerms == kHeads) {
    let ranks = ranks_of(terms);
    terms = vec4u(ranks != vec4(key_rank(x(first - 1)), ranks.xyz));
    terms.x |= u32(first == 0);
  }
  return select(vec4u(), terms, is_item(first, items));
}

fn sum_of(four: vec4u) -> u32 { return four.x + four.y + four.z + four.w; }

// The sums before each of four neighbours.
fn spread(before: u32, four: vec4u) -> vec4u {
  return before + vec4(0, four.x, four.x + four.y, four.x + four.y + four.z);
}

struct Rows { terms: array<vec4u, 4>, sums: Sums }

fn rows_at(thread: u32, starts: vec4u, items: u32) -> Rows {
  let terms = array(terms_at(starts.x, items), terms_at(starts.y, items), terms_at(starts.z, items),
                    terms_at(starts.w, items));
  let own = vec4(sum_of(terms[0]), sum_of(terms[1]), sum_of(terms[2]), sum_of(terms[3]));
  return Rows(terms, sums_of(thread, own));
}
