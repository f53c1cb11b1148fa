#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void count(unsigned *__restrict__ counts, const float *__restrict__ x, int n) {
  __shared__ unsigned own[bins];
  const int lane = threadIdx.x, first = blockIdx.x * group_size * per_item;
  for (int bin = lane; bin < bins; bin += group_size) own[bin] = 0;
  __syncthreads();
  const int end = min(n, first + group_size * per_item);
  for (int i = first + lane; i < end; i += group_size) atomicAdd(&own[int(x[i] * bins)], 1);
  __syncthreads();
  for (int bin = lane; bin < bins; bin += group_size) atomicAdd(&counts[bin], own[bin]);
}

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x);
  unsigned *counts = device.output<unsigned>(bins);
  const double seconds = device.seconds([&] {
    cudaMemsetAsync(counts, 0, bins * sizeof *counts, device.stream);
    count<<<p.groups, group_size, 0, device.stream>>>(counts, x, p.n);
  });
  return p.report(seconds, device.download(counts, bins));
}
