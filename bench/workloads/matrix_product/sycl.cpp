#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *a = device.upload(p.a), *b = device.upload(p.b);
  float *c = device.output<float>(p.size);
  const int n = p.n;
  const double seconds = device.seconds([&] {
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::range<2> group(tile, tile);
      const sycl::local_accessor<float, 2> as(group, handler), bs(group, handler);
      handler.parallel_for(sycl::nd_range<2>(sycl::range<2>(n, n), group), [=](sycl::nd_item<2> item) {
        const int y = item.get_local_id(0), x = item.get_local_id(1);
        const int row = item.get_global_id(0), column = item.get_global_id(1);
        float sum = 0;
        for (int start = 0; start < n; start += tile) {
          as[y][x] = a[row * n + start + x];
          bs[y][x] = b[(start + y) * n + column];
          sycl::group_barrier(item.get_group());
          for (int k = 0; k < tile; ++k) sum += as[y][k] * bs[k][x];
          sycl::group_barrier(item.get_group());
        }
        c[row * n + column] = sum;
      });
    });
  });
  return p.report(seconds, device.download(c, p.size).data());
}
