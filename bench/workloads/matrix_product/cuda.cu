#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void multiply(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int n) {
  __shared__ float as[tile][tile], bs[tile][tile];
  const int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    as[y][x] = a[row * n + start + x];
    bs[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *a = device.upload(p.a), *b = device.upload(p.b);
  float *c = device.output<float>(p.size);
  const dim3 block(tile, tile), grid(p.n / tile, p.n / tile);
  const double seconds = device.seconds([&] { multiply<<<grid, block, 0, device.stream>>>(c, a, b, p.n); });
  return p.report(seconds, device.download(c, p.size).data());
}
