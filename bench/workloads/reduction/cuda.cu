#include "../../common/cuda_side.hpp"
#include "problem.hpp"

#include <cub/device/device_reduce.cuh>

int main() {
  bench::device device;
  const problem p{device.large};
  const float *x = device.upload(p.x);
  float *total = device.output<float>(1);
  std::size_t bytes = 0;
  const auto sum = [&](void *scratch) {
    bench::check(cub::DeviceReduce::Sum(scratch, bytes, x, total, int(p.n), device.stream));
  };
  sum(nullptr);
  char *scratch = device.output<char>(bytes);
  const double seconds = device.seconds([&] { sum(scratch); });
  return p.report(seconds, device.download(total, 1)[0]);
}
