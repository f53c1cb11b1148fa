// A function's name may lie inside its return type.
// modes: 2017
// kernel K: num_simd_work_items(2) max_global_work_dim(1) no_global_work_offset kernel_args_restrict
template <class N, class... A> void sycl_kernel_launch(const char *, A...) {}
template <class N, class K> [[clang::sycl_kernel_entry_point(N)]] void launch(K k) { k(); }
constexpr int t[3] = {1, 2, 3};
[[intel::num_simd_work_items(2)]] void (*pick(int))(int) { return nullptr; }
[[intel::max_global_work_dim(1)]] const int (&table())[3] { return t; }
[[intel::no_global_work_offset]] void(paren)(int) {}
struct S {
  int m;
};
[[intel::kernel_args_restrict]] int(S::*member()) { return &S::m; }
void f() {
  launch<class K>([] {
    pick(1);
    table();
    paren(1);
    member();
  });
}
