#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *in = device.upload(p.in);
  float *out = device.output<float>(p.n);
  const int rows = p.rows, columns = p.columns;
  const sycl::range<2> group(pass, tile), groups((rows + tile - 1) / tile, (columns + tile - 1) / tile);
  const double seconds = device.seconds([&] {
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<float, 2> held(sycl::range<2>(tile, tile + 1), handler);
      handler.parallel_for(sycl::nd_range<2>(groups * group, group), [=](sycl::nd_item<2> item) {
        const int y = item.get_local_id(0), x = item.get_local_id(1);
        const int top = item.get_group(0) * tile, left = item.get_group(1) * tile;
        for (int k = 0; k < tile; k += pass)
          if (top + y + k < rows && left + x < columns) held[y + k][x] = in[(top + y + k) * columns + left + x];
        sycl::group_barrier(item.get_group());
        for (int k = 0; k < tile; k += pass)
          if (left + y + k < columns && top + x < rows) out[(left + y + k) * rows + top + x] = held[x][y + k];
      });
    });
  });
  return p.report(seconds, device.download(out, p.n).data());
}
