// A GNU attribute may be written between underscores; a standard one of ours may not.
// modes: 2017
// kernel K: reqd_work_group_size(1,1,2)
template <class N> void sycl_kernel_launch(const char *) {}
__attribute__((__reqd_work_group_size__(1, 1, 2))) void known() {}
[[intel::__num_simd_work_items__(2)]] void unknown() {}  // warning
[[clang::sycl_kernel_entry_point(class K)]] void entry() { known(), unknown(); }
