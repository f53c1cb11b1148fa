// SYCL_EXTERNAL code may use work-groups and call back into the kernel's file.
// modes: 2020
// with: external-with-barrier.b.part.cpp
// prints: 12 12 1
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int total(sycl::nd_item<1> item);
SYCL_EXTERNAL int twice(int n) { return 2 * n; }
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(5, q);
  q.parallel_for<class Linked>(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> it) [[sycl::reqd_work_group_size(4)]] {
    v[it.get_global_id(0)] = total(it);
  });
  q.single_task([=] { v[4] = twice(1) / 2; });
  q.wait();
  std::printf("%d %d %d\n", v[0], v[3], v[4] * (sycl::get_kernel_ids().size() == 2));
}
