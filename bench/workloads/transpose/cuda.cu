#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void transpose(float *__restrict__ out, const float *__restrict__ in, int rows, int columns) {
  __shared__ float held[tile][tile + 1];
  const int y = threadIdx.y, x = threadIdx.x, top = blockIdx.y * tile, left = blockIdx.x * tile;
  for (int k = 0; k < tile; k += pass)
    if (top + y + k < rows && left + x < columns) held[y + k][x] = in[(top + y + k) * columns + left + x];
  __syncthreads();
  for (int k = 0; k < tile; k += pass)
    if (left + y + k < columns && top + x < rows) out[(left + y + k) * rows + top + x] = held[x][y + k];
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *in = device.upload(p.in);
  float *out = device.output<float>(p.n);
  const dim3 block(tile, pass), grid(bench::blocks(p.columns, tile), bench::blocks(p.rows, tile));
  const double seconds =
      device.seconds([&] { transpose<<<grid, block, 0, device.stream>>>(out, in, p.rows, p.columns); });
  return p.report(seconds, device.download(out, p.n).data());
}
