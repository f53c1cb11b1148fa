#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void scale(float *__restrict__ y, const float *__restrict__ x, float a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i];
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x);
  float *y = device.output<float>(p.n);
  const double seconds =
      device.seconds([&] { scale<<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(y, x, p.a, p.n); });
  return p.report(seconds, device.download(y, p.n).data());
}
