// Clang allows a loop only one pragma about pipelining, and attrcc needs that one to find the loop.
// modes: 2020
// checked: by reading
// compiles: the warning is the point
void f(int *a, int n) {
#pragma clang loop pipeline(disable)
  [[clang::loop_unroll(2)]] while (a[n]) ++n;  // warning
}
