#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void triad(double *__restrict__ z, const double *__restrict__ x, const double *__restrict__ y, double a,
                      int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + a * y[i];
}

int main() {
  bench::device device;
  const problem p{device.large};
  const double *x = device.upload(p.x), *y = device.upload(p.y);
  double *z = device.output<double>(p.n);
  const double seconds =
      device.seconds([&] { triad<<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(z, x, y, p.a, p.n); });
  return p.report(seconds, device.download(z, p.n).data());
}
