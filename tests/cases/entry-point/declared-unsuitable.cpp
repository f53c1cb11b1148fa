// A declaration with no definition is checked as far as its text tells.
// modes: 2020
template <int> class Name;
[[clang::sycl_kernel_entry_point(Name<1>)]] void *pointer();  // error
[[clang::sycl_kernel_entry_point(Name<2>)]] auto trailing() -> int;  // error
[[clang::sycl_kernel_entry_point(Name<3>)]] void variadic(int...);  // error
template <int N, class T> [[clang::sycl_kernel_entry_point(Name<N>)]] auto fine(T *t) -> decltype(void(*t));
