#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  int status = 0;
  for (const bool wait : {false, true}) {
    unsigned *values = device.upload(p.start), launches = 0;
    double seconds = device.seconds([&] {
      device.queue.parallel_for(sycl::range<1>(p.n), [=](sycl::id<1> i) { ++values[i]; });
      if (++launches, wait) device.queue.wait();
    });
    status |= p.report(wait ? "launch_usm_wait" : "launch_usm", seconds, device.download(values, p.n).data(), launches);

    sycl::buffer<unsigned> buffer(p.start.begin(), p.start.end());
    launches = 0;
    seconds = device.seconds([&] {
      device.queue.submit([&](sycl::handler &handler) {
        const sycl::accessor held(buffer, handler, sycl::read_write);
        handler.parallel_for(sycl::range<1>(p.n), [=](sycl::id<1> i) { ++held[i]; });
      });
      if (++launches, wait) device.queue.wait();
    });
    status |=
        p.report(wait ? "launch_buffer_wait" : "launch_buffer", seconds, &sycl::host_accessor(buffer)[0], launches);
  }
  return status;
}
