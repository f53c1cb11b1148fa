// A dependent argument is checked for each instantiation, on the host too, and on loops.
template <int N> [[intel::num_simd_work_items(N)]] void step() {}  // error
template <int N> [[intel::num_simd_work_items(N)]] void never_instantiated() {}
template <int N> void loop() {
  [[intel::initiation_interval(N)]] for (int i = 0; i < 2; ++i) {}  // error
}
void host() {
  step<1>();
  step<0>();
  loop<0>();
}
