// Ranks are ordered as the keys that they stand for.
// Uses: common/order

const kSigned = 1u;
const kFloat = 2u;

fn key_rank(key: u32) -> u32 {
  if (p.number_type == kFloat) { return float_rank(key); }
  return select(key, key ^ kSign, p.number_type == kSigned);
}
