// Uses: primitives/scanning

fn emit(first: u32, items: u32, terms: vec4u, before: vec4u) {
  set_y4(first, before + terms * p.inclusive, items);
}

fn run(group: u32, thread: u32) { scan_tile(group, thread); }
