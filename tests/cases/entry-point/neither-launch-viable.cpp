// With both names declared and neither viable, the error says what to declare.
// modes: 2020
template <class KN> void sycl_kernel_launch(const char *, int *) {}
template <class KN> void sycl_enqueue_kernel_launch(const char *, int *) {}
[[clang::sycl_kernel_entry_point(class Lost)]] void entry(float) {}  // error
