#include <sycl/sycl.hpp>
SYCL_EXTERNAL int twice(int n);
SYCL_EXTERNAL int total(sycl::nd_item<1> item) {
  return sycl::reduce_over_group(item.get_group(), twice(item.get_local_id(0)), sycl::plus<int>());
}
