#include "../../common/sycl_side.hpp"
#include "problem.hpp"

constexpr sycl::specialization_id<int> length(1);

int main() {
  bench::device device;
  const problem p{device.large};
  const float *in = device.upload(p.in), *weights = device.upload(p.weights);
  float *out = device.output<float>(p.n);
  const double seconds = device.seconds([&] {
    device.queue.submit([&](sycl::handler &handler) {
      handler.set_specialization_constant<length>(taps);
      handler.parallel_for(sycl::range<1>(p.n), [=](sycl::item<1> item, sycl::kernel_handler constants) {
        const std::size_t i = item[0];
        float sum = 0;
        for (int k = 0; k < constants.get_specialization_constant<length>(); ++k) sum += weights[k] * in[i + k];
        out[i] = sum;
      });
    });
  });
  return p.report(seconds, device.download(out, p.n).data());
}
