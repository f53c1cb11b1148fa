// What Clang rejects in entry points and special classes draws -Wnon-portable-sycl, and the near misses do not.
// checked: Clang 22
// modes: 2020
// flags: -std=c++23 -Wnon-portable-sycl
template <class Name, class... Args> void sycl_kernel_launch(const char *, Args...) {}
template <int> struct Name;
union Either;
enum class Colour { red };
using Alias = Name<0>;

[[clang::sycl_kernel_entry_point(long)]] void number() {}  // warning
[[clang::sycl_kernel_entry_point(Either)]] void either();  // warning
[[clang::sycl_kernel_entry_point(Name<1> *)]] void pointer();  // warning
template <class T> [[clang::sycl_kernel_entry_point(T)]] void any() {}  // warning
template void any<Colour>();
template <> [[clang::sycl_kernel_entry_point(Name<2>)]] void any<Name<2>>() {}
[[clang::sycl_kernel_entry_point(const Alias)]] void aliased();

[[clang::sycl_kernel_entry_point(Name<3>)]] void first();
[[clang::sycl_kernel_entry_point(Name<3>)]] void first() {}
[[clang::sycl_kernel_entry_point(Name<3>)]] void second();  // warning

[[clang::sycl_kernel_entry_point(Name<4>)]] auto deduced() {}  // warning
template <auto N> [[clang::sycl_kernel_entry_point(Name<N>)]] auto trailing() -> void {}
auto member = [] [[clang::sycl_kernel_entry_point(Name<5>)]] -> void {};  // warning
auto free_standing = [] [[clang::sycl_kernel_entry_point(Name<6>)]] static -> void {};
void late() {}
[[clang::sycl_kernel_entry_point(Name<7>)]] void late();  // warning
struct Launcher {
  [[clang::sycl_kernel_entry_point(Name<8>)]] explicit Launcher(int);  // warning
  [[clang::sycl_kernel_entry_point(Name<9>)]] void by_value(this Launcher) {}  // warning
  [[clang::sycl_kernel_entry_point(Name<10>)]] static void fine() {}
};
[[clang::sycl_kernel_entry_point(Name<11>)]] void nested() {
  first();  // warning
}

struct [[clang::sycl_special_class]] Plain { int n; void __init(int a) { n = a; } };
struct [[clang::sycl_special_class(tile)]] Kind { int n; void __init(int a) { n = a; } };  // warning
struct [[clang::sycl_special_class]] Outside { int n; void __init(int); };  // warning
void Outside::__init(int a) { n = a; }
