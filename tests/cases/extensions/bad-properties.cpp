// A property's faults are reported at the launch.
// modes: 2020
#include <sycl/sycl.hpp>

namespace x = sycl::ext::oneapi::experimental;

void launch(sycl::queue &q, sycl::nd_range<1> space) {
  q.parallel_for(space, x::properties{x::sub_group_size<0>}, [](sycl::nd_item<1>) {});  // error
  q.parallel_for(space, x::properties{x::sub_group_size<16>}, [](sycl::nd_item<1>) {}); // warning
  const x::properties large{x::work_group_size<64>, x::max_linear_work_group_size<32>};
  q.parallel_for(space, large, [](sycl::nd_item<1>) {}); // error
  q.parallel_for(space, x::properties{x::work_group_size<8>}, // error
                 [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(4)]] {});
}
