#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void stencil(double *__restrict__ out, const double *__restrict__ in, int nx, int ny) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x >= nx - 1 || y >= ny - 1) return;
  const int z = blockIdx.z + 1, plane = nx * ny, i = z * plane + y * nx + x;
  out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
}

int main() {
  bench::device device;
  const problem p{device.large};
  const double *in = device.upload(p.in);
  double *out = device.output<double>(p.n);
  const dim3 block(64, 4), grid(bench::blocks(p.nx - 2, block.x), bench::blocks(p.ny - 2, block.y), p.nz - 2);
  const double seconds = device.seconds([&] { stencil<<<grid, block, 0, device.stream>>>(out, in, p.nx, p.ny); });
  return p.report(seconds, device.download(out, p.n).data());
}
