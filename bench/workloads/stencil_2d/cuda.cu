#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void stencil(float *__restrict__ out, const float *__restrict__ in, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  const int i = y * columns + x;
  if (y == 0 || x == 0 || y == rows - 1 || x == columns - 1) out[i] = in[i];
  else out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - columns] + in[i + columns]);
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *in = device.upload(p.in);
  float *out = device.output<float>(p.n);
  const dim3 block(64, 4), grid(bench::blocks(p.columns, block.x), bench::blocks(p.rows, block.y));
  const double seconds =
      device.seconds([&] { stencil<<<grid, block, 0, device.stream>>>(out, in, p.rows, p.columns); });
  return p.report(seconds, device.download(out, p.n).data());
}
