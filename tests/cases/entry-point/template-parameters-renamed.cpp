// A definition may rename its declaration's template parameters.
// modes: 2020
// prints: 1
#include <cstdio>
template <class N, class... A> void sycl_kernel_launch(const char *, A...) { std::puts("1"); }
template <class Name, class F> [[clang::sycl_kernel_entry_point(Name)]] void go(F);
template <class KN, class K> void go(K k) { k(); }
int main() {
  go<class A>([] {});
}
