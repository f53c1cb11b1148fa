// A template with other template parameters is not the definition.
// modes: 2020
// prints: launch
// prints: body
#include <cstdio>
template <class N, class... A> void sycl_kernel_launch(const char *, A...) { std::puts("launch"); }
template <class T, int = 0> [[clang::sycl_kernel_entry_point(T)]] void go(int);
template <int T> void go(int) { std::puts("body"); }
template <class T, int> void go(int) {}
int main() {
  go<class A>(1);
  go<1>(1);
}
