#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void multiply(float *__restrict__ y, const int *__restrict__ starts, const int *__restrict__ columns,
                         const float *__restrict__ values, const float *__restrict__ x, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const int *starts = device.upload(p.starts), *columns = device.upload(p.columns);
  const float *values = device.upload(p.values), *x = device.upload(p.x);
  float *y = device.output<float>(p.rows);
  const double seconds = device.seconds(
      [&] { multiply<<<bench::blocks(p.rows, 256), 256, 0, device.stream>>>(y, starts, columns, values, x, p.rows); });
  return p.report(seconds, device.download(y, p.rows).data());
}
