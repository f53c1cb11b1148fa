// An entry point may be any kind of function that returns void.
// modes: 2020
// prints: 1
// prints: 2
// prints: 3
// prints: 4
// prints: 5
// prints: 6
// prints: 7
// prints: 8
// prints: 9
// prints: 10
// flags: -std=c++20 -Wall -Wextra -Werror -Wno-unused-parameter
#include <cstdio>
template <int N> struct K {
  static constexpr int n = N;
};
template <class N, class... A> void sycl_kernel_launch(const char *, A &&...) { std::printf("%d\n", N::n); }
[[clang::sycl_kernel_entry_point(K<1>)]] auto a() -> void {}
void b [[clang::sycl_kernel_entry_point(K<2>)]] (int x = 1 < 2, int y = 3) { return; }
template <class T>
concept Any = true;
[[clang::sycl_kernel_entry_point(K<3>)]] void c(Any auto x) { x(); }
template <class T>
[[clang::sycl_kernel_entry_point(K<4>)]] void d(T)
  requires requires(T t) { t + 1; }
{}
struct S {
  [[clang::sycl_kernel_entry_point(K<5>)]] static void e() {}
  [[clang::sycl_kernel_entry_point(K<6>)]] friend void f(S) {}
  [[clang::sycl_kernel_entry_point(K<7>)]] void operator()(int) const & noexcept {}
  [[clang::sycl_kernel_entry_point(K<10>)]] virtual void v();
};
void S::v() {}
extern "C" {
[[clang::sycl_kernel_entry_point(K<8>)]] void g(const int n, int a[], int (*p)[2], void (*)(int), int S::*) {}
}
using V = void;
namespace {
[[using clang: sycl_kernel_entry_point(K<9>)]] inline V h(void) {
  int h = 0;
  (void)h;
}
}
int main() {
  a();
  b();
  c([] {});
  d(1);
  S::e();
  f(S());
  S()(1);
  g(1, 0, 0, 0, 0);
  h();
  S().v();
}
