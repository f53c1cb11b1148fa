// Loop attributes that cannot apply draw a warning.
// modes: 2020
// checked: by reading
// compiles: the warnings are the point
template <long N> void fill(int *a, int n) {
  [[intel::max_concurrency(N)]] for (int i = 0; i < n; ++i) a[i] = 0;  // warning
}
void f(int *a, int n) {
  [[intel::ivdep]] a[0] = 1;  // warning
  [[clang::loop_unroll(2), clang::loop_unroll(4)]] while (a[n]) ++n;  // warning
  // These values differ by the modulus of the digest by which a loop is found.
  fill<1>(a, n), fill<1 + 1073741789>(a, n);
}
