#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *xs = device.upload(p.x), *ys = device.upload(p.y);
  float *out = device.output<float>(p.n);
  const double seconds = device.seconds([&] {
    device.queue.parallel_for(sycl::range<1>(p.n), [=, net = p.net](sycl::id<1> i) {
      const float x = xs[i], y = ys[i];
      float sum = 0;
      for (int k = 0; k < net.count; ++k) {
        const network::unit &unit = net.units[k];
        sum += unit.weight * sycl::fmax(0.0f, unit.bias + unit.from_x * x + unit.from_y * y);
      }
      out[i] = sum;
    });
  });
  return p.report(seconds, device.download(out, p.n).data());
}
