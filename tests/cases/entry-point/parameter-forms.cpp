// Parameters may be unnamed, defaulted, packs, arrays or move-only, and keep their declared types in the body.
// modes: 2020
// prints: 4 arguments
// prints: 3 arguments
// prints: moved 7
#include <cstdio>
#include <type_traits>
#include <utility>
template <int> struct Name;
struct MoveOnly {
  int value = 7;
  MoveOnly() = default;
  MoveOnly(MoveOnly &&) = default;
};
template <class KN, class... A> void sycl_kernel_launch(const char *, A...) { std::printf("%zu arguments\n", sizeof...(A)); }
template <class KN> void sycl_kernel_launch(const char *, MoveOnly m) { std::printf("moved %d\n", m.value); }
[[clang::sycl_kernel_entry_point(Name<1>)]] void mixed(unsigned long, std::pair<int, int>, int cells[2], const int n = 3) {
  static_assert(std::is_same_v<decltype(n), const int>);
  if (n) return;
  cells[0] = n;
}
template <class... A> [[clang::sycl_kernel_entry_point(Name<2>)]] auto pack(A... a) -> void { ((void)a, ...); }
[[clang::sycl_kernel_entry_point(Name<3>)]] static void moves(MoveOnly) {}
int main() {
  mixed(1, {}, nullptr);
  pack(1, 2.0, 'c');
  moves({});
}
