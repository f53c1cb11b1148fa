// Argument-dependent lookup finds a launch function declared after a template, and the newer name wins if viable.
// modes: 2020
// prints: newer
// prints: older
#include <cstdio>
template <class KN, class K> [[clang::sycl_kernel_entry_point(KN)]] void entry(K) {}
namespace lib {
struct Both {};
struct OlderOnly {};
template <class KN> void sycl_kernel_launch(const char *, Both) { std::puts("newer"); }
template <class KN, class K> void sycl_enqueue_kernel_launch(const char *, K) { std::puts("older"); }
}
int main() {
  entry<class A>(lib::Both());
  entry<class B>(lib::OlderOnly());
}
