// Two files that launch different call operators of one type link, unless the type is asked for.
// modes: 2020
// with: ambiguous-across-files.b.part.cpp
// link-error: Clear
#include <sycl/sycl.hpp>
struct Clear { template <int D> void operator()(sycl::item<D>) const {} };
int main() {
  sycl::queue().parallel_for(sycl::range<1>(1), Clear());
  sycl::get_kernel_id<Clear>();
}
