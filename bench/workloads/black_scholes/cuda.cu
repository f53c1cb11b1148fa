#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void value(float *__restrict__ price, const float *__restrict__ spot, const float *__restrict__ strike,
                      const float *__restrict__ years, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float s = spot[i], k = strike[i], t = years[i], spread = volatility * sqrtf(t);
  const float d = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  const float sold = k * expf(-rate * t) * erfcf((spread - d) * half_root_2);
  price[i] = 0.5f * (s * erfcf(-d * half_root_2) - sold);
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *spot = device.upload(p.spot), *strike = device.upload(p.strike), *years = device.upload(p.years);
  float *price = device.output<float>(p.n);
  const double seconds = device.seconds(
      [&] { value<<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(price, spot, strike, years, p.n); });
  return p.report(seconds, device.download(price, p.n).data());
}
