// A tile of floats, and its sums in pairs.
// Uses: common/floats primitives/tile primitives/tree

alias Node = vec4f;
fn combine(a: Node, b: Node) -> Node { return add4(a, b); }

fn terms_at(first: u32, items: u32) -> vec4f {
  return select(vec4f(), x4(first), is_item(first, items));
}

fn rows_at(starts: vec4u, items: u32) -> mat4x4f {
  return mat4x4(terms_at(starts.x, items), terms_at(starts.y, items), terms_at(starts.z, items),
                terms_at(starts.w, items));
}

fn paired(four: vec4f) -> f32 { return add(add(four.x, four.y), add(four.z, four.w)); }

fn row_totals(thread: u32, rows: mat4x4f) -> vec4f {
  return root_of_tree(thread,
                      vec4(paired(rows[0]), paired(rows[1]), paired(rows[2]), paired(rows[3])));
}
