#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x), a = p.a;
  float *y = device.output<float>(p.n);
  const double seconds =
      device.seconds([&] { device.queue.parallel_for(sycl::range<1>(p.n), [=](sycl::id<1> i) { y[i] = a * x[i]; }); });
  return p.report(seconds, device.download(y, p.n).data());
}
