#include "../../common/cuda_side.hpp"
#include "problem.hpp"

template <int Length>
__global__ void filter(float *__restrict__ out, const float *__restrict__ in, const float *__restrict__ weights,
                       int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < Length; ++k) sum += weights[k] * in[i + k];
  out[i] = sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *in = device.upload(p.in), *weights = device.upload(p.weights);
  float *out = device.output<float>(p.n);
  const double seconds =
      device.seconds([&] { filter<taps><<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(out, in, weights, p.n); });
  return p.report(seconds, device.download(out, p.n).data());
}
