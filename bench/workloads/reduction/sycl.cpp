#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x);
  float *total = device.output<float>(1);
  const double seconds = device.seconds([&] {
    const auto sum = sycl::reduction(total, sycl::plus<float>(), sycl::property::reduction::initialize_to_identity());
    device.queue.parallel_for(sycl::range<1>(p.n), sum, [=](sycl::id<1> i, auto &partial) { partial += x[i]; });
  });
  return p.report(seconds, device.download(total, 1)[0]);
}
