// The attribute on a declaration holds for the definition, and other attributes of an entry point reach its kernel.
// modes: 2020
// kernel Split: max_concurrency(2)
// prints: launched 5
#include <cstdio>
template <class KN> void sycl_kernel_launch(const char *, int n) { std::printf("launched %d\n", n); }
struct Launcher {
  [[clang::sycl_kernel_entry_point(class Split), intel::max_concurrency(2)]] static void entry(int count);
  static void entry(float) { std::puts("an overload"); }
};
void Launcher::entry(int n) {}
int main() { Launcher::entry(5); }
