// An entry point has one name, which may be repeated.
// modes: 2020
template <class KN> void sycl_kernel_launch(const char *, int) {}
class A;
class B;
class C;
[[clang::sycl_kernel_entry_point(A), clang::sycl_kernel_entry_point(B)]] void two(int) {}  // error
[[clang::sycl_kernel_entry_point(C), clang::sycl_kernel_entry_point(C)]] void one(int) {}
