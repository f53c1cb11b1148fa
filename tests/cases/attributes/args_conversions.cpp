// bool, unscoped enums and constexpr conversions are integers; commas in template arguments separate nothing.
// kernel K1: max_work_group_size(1,2,3)
// kernel K2: max_work_group_size(5,4,16) no_global_work_offset(-1)
// kernel K3: scheduler_target_fmax_mhz(4294967296)
#include <sycl/sycl.hpp>
enum Plain { two = 2 };
struct Three { constexpr operator int() const { return 3; } };
template <int A, int B> constexpr int sum = A + B;
constexpr int n = 8;
void launch(sycl::queue &q) {
  q.single_task<class K1>([]() [[intel::max_work_group_size(true, two, Three())]] {});
  q.single_task<class K2>([]() [[intel::max_work_group_size(sum<2, 3>, n >> 1, n << 1), intel::no_global_work_offset(-1)]] {});
  q.single_task<class K3>([]() [[intel::scheduler_target_fmax_mhz(1ull << 32)]] {});
}
