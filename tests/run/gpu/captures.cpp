// Captured arrays are read where the launch put them, unless the work-item's own copy differs.
#include "../check.hpp"

#include <array>
#include <sycl/sycl.hpp>

struct tables {
  float scale[8];
  mutable int scratch[8];
};

int main() {
  sycl::queue queue;
  sycl::buffer<int, 2> results(sycl::range<2>(8, 3));
  const tables host{{1, 2, 3, 4, 5, 6, 7, 8}, {10, 20, 30, 40, 50, 60, 70, 80}};
  const sycl::nd_range<1> items(8, 8);
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor out(results, handler);
    handler.parallel_for(sycl::range<1>(8), [=](sycl::id<1> i) { out[i][0] = host.scale[i] * host.scratch[7 - i[0]]; });
  });
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor out(results, handler);
    handler.parallel_for(sycl::range<1>(8), [=](sycl::id<1> i) {
      host.scratch[i[0] / 2] = -1;
      out[i][1] = host.scratch[i[0] % 3];
    });
  });
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor out(results, handler);
    const std::array<sycl::local_accessor<int>, 2> halves{{{4, handler}, {4, handler}}};
    handler.parallel_for(items, [=](sycl::nd_item<1> item) {
      const std::size_t i = item.get_local_id(0);
      halves[i / 4][i % 4] = host.scale[i];
      sycl::group_barrier(item.get_group());
      out[i][2] = halves[1 - i / 4][i % 4];
    });
  });
  const sycl::host_accessor out(results);
  for (int i = 0; i < 8; ++i) {
    CHECK(out[i][0] == (i + 1) * (80 - 10 * i));
    CHECK(out[i][1] == (i / 2 == i % 3 ? -1 : 10 * (i % 3 + 1)));
    CHECK(out[i][2] == (i ^ 4) + 1);
  }
}
