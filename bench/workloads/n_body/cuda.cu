#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void attract(body *__restrict__ pull, const body *__restrict__ bodies, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const body self = bodies[i];
  float x = 0, y = 0, z = 0;
  for (int j = 0; j < n; ++j) {
    const body other = bodies[j];
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float inverse = rsqrtf(softening + dx * dx + dy * dy + dz * dz);
    const float f = other.mass * inverse * inverse * inverse;
    x += f * dx, y += f * dy, z += f * dz;
  }
  pull[i] = {x, y, z, 0};
}

int main() {
  bench::device device;
  const problem p{device.large};
  const body *bodies = device.upload(p.bodies);
  body *pull = device.output<body>(p.n);
  const double seconds =
      device.seconds([&] { attract<<<bench::blocks(p.n, 256), 256, 0, device.stream>>>(pull, bodies, p.n); });
  return p.report(seconds, device.download(pull, p.n).data());
}
