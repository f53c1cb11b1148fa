// Two entry points cannot share a name, and an entry point's body is device code.
// modes: 2020
template <class KN, class... A> void sycl_kernel_launch(const char *, A...) {}
class Shared;
[[clang::sycl_kernel_entry_point(Shared)]] void first(int) {}  // error
[[clang::sycl_kernel_entry_point(Shared)]] void second(int) {}  // error
[[clang::sycl_kernel_entry_point(class Throws)]] inline void unused(int n) { throw n; }  // error
