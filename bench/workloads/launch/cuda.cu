#include "../../common/cuda_side.hpp"
#include "problem.hpp"

__global__ void increment(unsigned *values) { ++values[threadIdx.x]; }

int main() {
  bench::device device;
  const problem p{device.large};
  int status = 0;
  for (const bool wait : {false, true}) {
    for (const char *name : {wait ? "launch_usm_wait" : "launch_usm", wait ? "launch_buffer_wait" : "launch_buffer"}) {
      unsigned *values = device.upload(p.start), launches = 0;
      const double seconds = device.seconds([&] {
        increment<<<1, p.n, 0, device.stream>>>(values);
        if (++launches, wait) device.wait();
      });
      status |= p.report(name, seconds, device.download(values, p.n).data(), launches);
    }
  }
  return status;
}
