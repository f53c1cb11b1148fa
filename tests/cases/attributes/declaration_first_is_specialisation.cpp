// An explicit specialisation is a first declaration.
// modes: 2020
// kernel A: reqd_work_group_size(4)
template <class N, class... A> void sycl_kernel_launch(const char *, A...) {}
template <class N, class K> [[clang::sycl_kernel_entry_point(N)]] void launch(K k) { k(); }
template <class T> void g() {}
template <> [[sycl::reqd_work_group_size(2)]] void g<int>() {}
template <class T> struct F {
  void operator()() const {}
};
template <> [[sycl::reqd_work_group_size(4)]] void F<int>::operator()() const {}
void f() {
  g<int>();
  launch<class A>(F<int>());
}
