#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const double *in = device.upload(p.in);
  double *out = device.output<double>(p.n);
  const int nx = p.nx, ny = p.ny;
  const double seconds = device.seconds([&] {
    device.queue.parallel_for(sycl::range<3>(p.nz - 2, ny - 2, nx - 2), [=](sycl::id<3> at) {
      const int z = at[0] + 1, y = at[1] + 1, x = at[2] + 1, plane = nx * ny, i = z * plane + y * nx + x;
      out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
    });
  });
  return p.report(seconds, device.download(out, p.n).data());
}
