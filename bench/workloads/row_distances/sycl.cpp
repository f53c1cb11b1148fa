#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *a = device.upload(p.a), *b = device.upload(p.b);
  float *distances = device.output<float>(p.rows);
  const double seconds = device.seconds([&, length = p.length] {
    device.queue.parallel_for(sycl::range<1>(p.rows), [=](sycl::id<1> at) {
      const int row = at[0];
      float sum = 0;
      for (int k = 0; k < length; ++k) {
        const float difference = a[row * length + k] - b[row * length + k];
        sum += difference * difference;
      }
      distances[row] = sum;
    });
  });
  return p.report(seconds, device.download(distances, p.rows).data());
}
