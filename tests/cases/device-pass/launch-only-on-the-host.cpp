// A kernel that no device's text launches is compiled from the host's, with a warning.
// modes: 2020
// prints: 1 2
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(2, q);
  q.single_task([=] { out[0] = 1; }).wait();
#ifndef __SYCL_DEVICE_ONLY__
  q.single_task([=] { out[1] = 2; }).wait(); // warning
#endif
  std::printf("%d %d\n", out[0], out[1]);
}
