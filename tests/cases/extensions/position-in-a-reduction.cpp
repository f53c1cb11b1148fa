// One thread runs many work-items of a `range` kernel with a reduction, so the free queries have no answer there.
// modes: 2020
#include <sycl/sycl.hpp>

namespace x = sycl::ext::oneapi::experimental;

void launch(sycl::queue &q, int *sum) {
  q.parallel_for(64, [=](sycl::id<1>) { sum[x::this_id<1>()] = 1; });
  q.parallel_for(sycl::nd_range<1>(64, 8), sycl::reduction(sum, sycl::plus<>()), [](auto, auto &to) { to += x::this_id<1>()[0]; });
  q.parallel_for(sycl::range(64), sycl::reduction(sum, sycl::plus<>()), [](auto, auto &to) { to += x::this_id<1>()[0]; });   // error
  q.parallel_for(sycl::range(64), sycl::reduction(sum, sycl::plus<>()), [](auto, auto &to) { to += x::this_item<1>()[0]; }); // error
}
