// Constraints hold on loops, across declarations, and on functions that are never emitted.
void loop() {
  [[intel::disable_loop_pipelining, intel::max_concurrency(2)]] for (;;) {}  // error
}
[[intel::loop_fuse, intel::loop_fuse_independent]] inline void unused() {}  // error
[[intel::max_work_group_size(1, 1, 4)]] void split();  // error
[[cl::reqd_work_group_size(1, 1, 8)]] void split() {}  // error
