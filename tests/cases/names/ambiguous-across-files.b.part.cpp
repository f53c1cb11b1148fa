#include <sycl/sycl.hpp>
struct Clear { template <int D> void operator()(sycl::item<D>) const {} };
void other(sycl::queue &q) { q.parallel_for(sycl::range<2>(1, 1), Clear()); }
