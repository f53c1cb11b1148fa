// A flag gives every device the sub-groups that a port from CUDA assumes.
// flags: -fsycl-default-sub-group-size=32
#include "../check.hpp"

#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int *sums = sycl::malloc_shared<int>(4, queue);
  queue.parallel_for(sycl::nd_range<1>(128, 64), [=](sycl::nd_item<1> item) {
    int sum = item.get_global_id(0);
    for (int distance = 16; distance > 0; distance /= 2)
      sum += sycl::shift_group_left(item.get_sub_group(), sum, distance);
    if (item.get_local_id(0) % 32 == 0) sums[item.get_global_id(0) / 32] = sum;
  });
  queue.wait();
  for (int warp = 0; warp < 4; ++warp) CHECK(sums[warp] == 32 * 32 * warp + 31 * 16);
  sycl::free(sums, queue);
}
