// A Direct attribute arrives through every form of launch, and only from the call operator that it selects.
// kernel Reduces: max_concurrency(1)
// kernel Offset: max_concurrency(2)
// kernel Groups: max_concurrency(3)
// kernel Handler: max_concurrency(4)
// kernel One: max_concurrency(5)
// kernel Two: max_concurrency(6)
// kernel Wrapped: none
#include <sycl/sycl.hpp>
struct Ranks {
  [[intel::max_concurrency(5)]] void operator()(sycl::item<1>) const {}
  [[intel::max_concurrency(6)]] void operator()(sycl::item<2> it) const { (void)it; }
};
struct Add {
  [[intel::initiation_interval(9)]] int operator()(int a, int b) const { return a + b; }
};
void launch(sycl::handler &h, int *v) {
  sycl::range<1> n(8);
  h.parallel_for<class Reduces>(n, sycl::reduction(v, 0, Add()), [](sycl::id<1>, auto &sum) [[intel::max_concurrency(1)]] { sum.combine(1); });
  h.parallel_for<class Offset>(n, sycl::id<1>(1), [](sycl::item<1>) [[intel::max_concurrency(2)]] {});
  h.parallel_for_work_group<class Groups>(n, n, [](sycl::group<1> g) [[intel::max_concurrency(3)]] {
    g.parallel_for_work_item([](sycl::h_item<1>) [[intel::initiation_interval(9)]] {});
  });
  h.single_task<class Handler>([](sycl::kernel_handler) [[intel::max_concurrency(4)]] {});
  h.parallel_for<class One>(n, Ranks());
  h.parallel_for<class Two>(sycl::range<2>(2, 2), Ranks());
  h.parallel_for<class Wrapped>(n, [inner = Ranks()](sycl::item<1> it) { inner(it); });
}
