// An attribute finds its function behind any return type, name and qualifiers.
// modes: 2017
// kernel K: num_simd_work_items(1) max_global_work_dim(1) scheduler_target_fmax_mhz(1) kernel_args_restrict no_global_work_offset work_group_size_hint(1,1,1) reqd_work_group_size(1,1,1) max_work_group_size(1,1,1)
#include <sycl/sycl.hpp>
template <class A, class B> struct Two {};
[[intel::num_simd_work_items(1)]] Two<int, void(int)> odd_type() { return {}; }
[[intel::max_global_work_dim(1)]] decltype(1 + 1) deduced() { return 2; }
extern "C" [[intel::scheduler_target_fmax_mhz(1)]] void linkage() {}
struct Members {
  int operator[] [[intel::kernel_args_restrict]] (int) const { return 0; }
  template <class T> [[intel::no_global_work_offset]] static T make() { return T(); }
  [[intel::max_work_group_size(1, 1, 1)]] friend void befriended(Members) {}
};
static inline __attribute__((work_group_size_hint(1, 1, 1))) void gnu_middle() {}
void gnu_last() __attribute__((noinline, reqd_work_group_size(1, 1, 1)));
void gnu_last() {}
void launch(sycl::queue &q) {
  q.single_task<class K>([] {
    odd_type(), deduced(), linkage(), Members()[0], Members::make<int>(), befriended(Members()), gnu_middle(), gnu_last();
  });
}
