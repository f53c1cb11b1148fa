#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void measure(float *__restrict__ distances, const float *__restrict__ a, const float *__restrict__ b, int rows,
                        int length) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < length; ++k) {
    const float difference = a[row * length + k] - b[row * length + k];
    sum += difference * difference;
  }
  distances[row] = sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *a = device.upload(p.a), *b = device.upload(p.b);
  float *distances = device.output<float>(p.rows);
  const double seconds =
      device.seconds([&] { measure<<<bench::blocks(p.rows, 256), 256, 0, device.stream>>>(distances, a, b, p.rows, p.length); });
  return p.report(seconds, device.download(distances, p.rows).data());
}
