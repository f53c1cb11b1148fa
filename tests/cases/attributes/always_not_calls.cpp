// An address, an uncalled lambda and an unevaluated operand are no calls; a called lambda and a declaration are.
// modes: 2017
// kernel Address: none
// kernel Uncalled: none
// kernel Unevaluated: none
// kernel Called: num_simd_work_items(2) max_global_work_dim(1)
// kernel External: scheduler_target_fmax_mhz(9)
#include <sycl/sycl.hpp>
[[intel::num_simd_work_items(2)]] constexpr int two() { return 2; }
SYCL_EXTERNAL [[intel::scheduler_target_fmax_mhz(9)]] void elsewhere();
void launch(sycl::queue &q, int *v) {
  q.single_task<class Address>([] { auto f = &two; (void)f; });
  q.single_task<class Uncalled>([] { auto f = []() [[intel::max_global_work_dim(1)]] { two(); }; (void)f; });
  q.single_task<class Unevaluated>([=] {
    static_assert(two() == 2);
    decltype(two()) bound[two()] = {sizeof(two()), noexcept(two())};
    *v = bound[0];
  });
  q.single_task<class Called>([=] { [=]() [[intel::max_global_work_dim(1)]] { *v = two(); }(); });
  q.single_task<class External>([] { elsewhere(); });
}
