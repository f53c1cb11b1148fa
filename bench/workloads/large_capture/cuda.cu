#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void evaluate(float *__restrict__ out, const float *__restrict__ xs, const float *__restrict__ ys,
                         const __grid_constant__ network net, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = xs[i], y = ys[i];
  float sum = 0;
  for (int k = 0; k < net.count; ++k) {
    const network::unit &unit = net.units[k];
    sum += unit.weight * fmaxf(0.0f, unit.bias + unit.from_x * x + unit.from_y * y);
  }
  out[i] = sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *xs = device.upload(p.x), *ys = device.upload(p.y);
  float *out = device.output<float>(p.n);
  const double seconds =
      device.seconds([&] { evaluate<<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(out, xs, ys, p.net, p.n); });
  return p.report(seconds, device.download(out, p.n).data());
}
