// An unevaluated `this` is allowed, and a member launch function may have the older name.
// modes: 2020
// prints: 4
#include <cstdio>
struct Launcher {
  int total = 0;
  static constexpr int scale = 2;
  template <class KN> void sycl_enqueue_kernel_launch(const char *, int *, int n) { total += n; }
  [[clang::sycl_kernel_entry_point(class Sized)]] void entry(int *out, int) { *out = sizeof(this->total) * scale; }
};
int main() {
  Launcher launcher;
  launcher.entry(nullptr, 4);
  std::printf("%d\n", launcher.total);
}
