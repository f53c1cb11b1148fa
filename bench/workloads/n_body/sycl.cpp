#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const body *bodies = device.upload(p.bodies);
  body *pull = device.output<body>(p.n);
  const int n = p.n;
  const double seconds = device.seconds([&] {
    device.queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
      const body self = bodies[i];
      float x = 0, y = 0, z = 0;
      for (int j = 0; j < n; ++j) {
        const body other = bodies[j];
        const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        const float inverse = sycl::rsqrt(softening + dx * dx + dy * dy + dz * dz);
        const float f = other.mass * inverse * inverse * inverse;
        x += f * dx, y += f * dy, z += f * dz;
      }
      pull[i] = {x, y, z, 0};
    });
  });
  return p.report(seconds, device.download(pull, n).data());
}
