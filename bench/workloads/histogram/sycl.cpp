#include "../../common/sycl_side.hpp"
#include "problem.hpp"

template <sycl::memory_scope Scope> using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope>;

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x);
  unsigned *counts = device.output<unsigned>(bins);
  const int n = p.n;
  const double seconds = device.seconds([&] {
    device.queue.memset(counts, 0, bins * sizeof *counts);
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<unsigned> own(bins, handler);
      handler.parallel_for(sycl::nd_range<1>(p.groups * group_size, group_size), [=](sycl::nd_item<1> item) {
        const int lane = item.get_local_id(0), first = item.get_group(0) * group_size * per_item;
        for (int bin = lane; bin < bins; bin += group_size) own[bin] = 0;
        sycl::group_barrier(item.get_group());
        const int end = sycl::min(n, first + group_size * per_item);
        for (int i = first + lane; i < end; i += group_size)
          counter<sycl::memory_scope::work_group>(own[int(x[i] * bins)]) += 1;
        sycl::group_barrier(item.get_group());
        for (int bin = lane; bin < bins; bin += group_size)
          counter<sycl::memory_scope::device>{counts[bin]} += own[bin];
      });
    });
  });
  return p.report(seconds, device.download(counts, bins));
}
