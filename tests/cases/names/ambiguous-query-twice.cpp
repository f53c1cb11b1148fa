// Each query of an ambiguous type is shown.
// modes: 2020
#include <sycl/sycl.hpp>
struct F {
  template <int D> void operator()(sycl::item<D>) const {}
};
auto id = sycl::get_kernel_id<F>();  // error
void f(sycl::queue &q) {
  q.parallel_for(sycl::range<1>(1), F());
  q.parallel_for(sycl::range<2>(1, 1), F());
  (void)sycl::get_kernel_id<F>();  // error
}
