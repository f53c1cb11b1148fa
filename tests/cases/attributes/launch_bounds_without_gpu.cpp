// Launch bounds are dropped, with a warning, when no NVIDIA code is built.
// modes: 2020
// flags: -fsycl-targets=spir64_x86_64
// kernel K: max_work_group_size(1,1,64)
#include <sycl/sycl.hpp>
void launch(sycl::queue &q) {
  q.single_task<class K>([]() [[intel::min_work_groups_per_cu(2), intel::max_work_group_size(1, 1, 64)]] {});  // warning
}
