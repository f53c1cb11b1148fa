// Implicit `this`, a reference to an array, a deleted function, noreturn and a name that is no type are errors.
// modes: 2020
template <class KN, class... A> void sycl_kernel_launch(const char *, A...) {}
template <int> struct Name;
struct Launcher {
  int factor;
  [[clang::sycl_kernel_entry_point(Name<1>)]] void implicit(int *out) { *out = factor; }  // error
};
[[clang::sycl_kernel_entry_point(Name<2>)]] void refers(int (&)[2]) {}  // error
[[clang::sycl_kernel_entry_point(Name<3>)]] void deleted() = delete;  // error
[[clang::sycl_kernel_entry_point(4)]] void valued() {}  // error
[[clang::sycl_kernel_entry_point]] void unnamed() {}  // error
[[clang::sycl_kernel_entry_point(Name<5>)]] int variable;  // error
[[clang::sycl_kernel_entry_point(Name<6>), noreturn]] void stays() { for (;;); }  // error
[[clang::sycl_kernel_entry_point(Name<7>)]] int declared_only();  // error
