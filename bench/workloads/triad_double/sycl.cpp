#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const sycl::range<1> size(p.n);
  sycl::buffer<double> xs(p.x.begin(), p.x.end()), ys(p.y.begin(), p.y.end()), zs(size);
  const double seconds = device.seconds([&] {
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::accessor x(xs, handler, sycl::read_only), y(ys, handler, sycl::read_only);
      const sycl::accessor z(zs, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(size, [=, a = p.a](sycl::id<1> i) { z[i] = x[i] + a * y[i]; });
    });
  });
  return p.report(seconds, &sycl::host_accessor(zs, sycl::read_only)[0]);
}
