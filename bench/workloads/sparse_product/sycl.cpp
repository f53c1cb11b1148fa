#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const int *starts = device.upload(p.starts), *columns = device.upload(p.columns);
  const float *values = device.upload(p.values), *x = device.upload(p.x);
  float *y = device.output<float>(p.rows);
  const double seconds = device.seconds([&] {
    device.queue.parallel_for(sycl::range<1>(p.rows), [=](sycl::id<1> at) {
      const int row = at[0];
      float sum = 0;
      for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
      y[row] = sum;
    });
  });
  return p.report(seconds, device.download(y, p.rows).data());
}
