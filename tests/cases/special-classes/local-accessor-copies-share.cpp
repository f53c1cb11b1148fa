// Copies of one local accessor share storage; two local accessors do not. A sampler can be passed.
// modes: 2020
// prints: 1 2
#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(2, q);
  sycl::sampler sampler(sycl::coordinate_normalization_mode::normalized, sycl::addressing_mode::clamp, sycl::filtering_mode::nearest);
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> first(1, h), copy = first, second(1, h);
     h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
       (void)sampler;
       first[0] = 1;
       second[0] = 2;
       v[0] = copy[0];
       v[1] = second[0];
     });
   }).wait();
  std::printf("%d %d\n", v[0], v[1]);
}
