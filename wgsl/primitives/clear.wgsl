fn run(group: u32, thread: u32) {
  if (thread < p.bins) { set_counts(thread, 0); }
}
