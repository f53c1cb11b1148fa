// An argument that is no constant, or names nothing, draws one error.
// modes: 2020
// checked: DPC++ 2025.3
template <class T> void fill(int *a) {
  [[clang::loop_unroll(T::count)]] for (int i = 0; i < 4; ++i) a[i] = 0;  // error
}
struct real { static constexpr float count = 2; };
void f(int *a, int n) {
  [[clang::loop_unroll(n)]] for (int i = 0; i < n; ++i) a[i] = 0;  // error
  [[intel::ivdep(missing)]] for (int i = 0; i < n; ++i) a[i] = 0;  // error
  fill<real>(a);
}
