// The float model. A compiler may fuse or reorder plain operators, so where the adapter's fma is
// the model's, everything is an fma, with constants that the compiler cannot see.
// Uses: common/exact

fn fused(a: f32, b: f32, c: f32) -> f32 {
  if (!kFuses) { return float_of(exact_fma(bits_of(a), bits_of(b), bits_of(c))); }
  if (!kFlushes) { return flush(fma(flush(a), flush(b), flush(c))); }
  return fma(a, b, c);
}

fn add(a: f32, b: f32) -> f32 {
  if (kFuses && kFlushes) { return fma(a, p.one, b); }
  return flush(flush(a) + flush(b));
}

fn mul(a: f32, b: f32) -> f32 { return fused(a, b, p.minus_zero); }
fn div(a: f32, b: f32) -> f32 { return float_of(exact_quotient(bits_of(a), bits_of(b))); }
fn root(x: f32) -> f32 { return float_of(exact_root(bits_of(x))); }
fn negated(x: f32) -> f32 { return float_of(bits_of(x) ^ kSign); }
// +0, which a compiler would drop from a sum.
fn zero() -> f32 { return negated(p.minus_zero); }

fn add4(a: vec4f, b: vec4f) -> vec4f {
  return vec4(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z), add(a.w, b.w));
}

fn fused4(a: vec4f, b: vec4f, c: vec4f) -> vec4f {
  return vec4(fused(a.x, b.x, c.x), fused(a.y, b.y, c.y), fused(a.z, b.z, c.z),
              fused(a.w, b.w, c.w));
}

fn mul4(a: vec4f, b: vec4f) -> vec4f { return fused4(a, b, vec4(p.minus_zero)); }

// Which elements of the quad that starts at i lie before `end`.
fn before_end(i: u32, end: u32) -> vec4<bool> { return i + vec4u(0, 1, 2, 3) < vec4(end); }
