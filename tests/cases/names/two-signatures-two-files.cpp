// Two files may launch different call operators of one type, and the same one too.
// modes: 2020
// with: ambiguous-across-files.b.part.cpp
// prints: 2 kernels
#include <sycl/sycl.hpp>
struct Clear { template <int D> void operator()(sycl::item<D>) const {} };
int main() {
  sycl::queue q;
  q.parallel_for(sycl::range<1>(1), Clear());
  q.parallel_for(sycl::range<2>(1, 1), Clear()).wait();
  std::printf("%zu kernels\n", sycl::get_kernel_ids().size());
}
