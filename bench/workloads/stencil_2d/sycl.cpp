#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const std::size_t rows = p.rows, columns = p.columns;
  const sycl::range<2> size(rows, columns);
  sycl::buffer<float, 2> input(p.in.data(), size), output(size);
  const double seconds = device.seconds([&] {
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::accessor in(input, handler, sycl::read_only);
      const sycl::accessor out(output, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(size, [=](sycl::id<2> at) {
        const std::size_t y = at[0], x = at[1];
        if (y == 0 || x == 0 || y == rows - 1 || x == columns - 1) out[at] = in[at];
        else out[at] = 0.2f * (in[y][x] + in[y][x - 1] + in[y][x + 1] + in[y - 1][x] + in[y + 1][x]);
      });
    });
  });
  return p.report(seconds, &sycl::host_accessor(output, sycl::read_only)[0][0]);
}
