#include "../../common/cuda_side.hpp"
#include "problem.hpp"

#include <cub/device/device_scan.cuh>

int main() {
  bench::device device;
  const problem p{device.large};
  const std::uint32_t *x = device.upload(p.x);
  std::uint32_t *sums = device.output<std::uint32_t>(p.n);
  std::size_t bytes = 0;
  const auto scan = [&](void *scratch) {
    bench::check(cub::DeviceScan::InclusiveSum(scratch, bytes, x, sums, int(p.n), device.stream));
  };
  scan(nullptr);
  char *scratch = device.output<char>(bytes);
  const double seconds = device.seconds([&] { scan(scratch); });
  return p.report(seconds, device.download(sums, p.n).data());
}
