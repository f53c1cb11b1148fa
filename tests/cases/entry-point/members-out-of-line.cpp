// The members of a class template may be defined outside it.
// modes: 2020
// prints: 1
// prints: 1
#include <cstdio>
template <class T> struct H {
  template <class N, class... A> void sycl_kernel_launch(const char *, A...) { std::puts("1"); }
  struct Name;
  template <class N, class F> [[clang::sycl_kernel_entry_point(N)]] void go(F f);
  [[clang::sycl_kernel_entry_point(Name)]] void two(T);
};
template <class T> template <class N, class F> void H<T>::go(F f) { f(); }
template <class T> void H<T>::two(T) {}
int main() {
  H<int>().go<class A>([] {});
  H<int>().two(1);
}
