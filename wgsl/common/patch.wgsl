// Puts some bytes into a word.

fn run(group: u32, thread: u32) {
  if (thread == 0) { set_word(0, (word(0) & ~p.mask) | p.bits); }
}
