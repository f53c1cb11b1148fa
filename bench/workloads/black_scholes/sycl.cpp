#include "../../common/sycl_side.hpp"
#include "problem.hpp"

int main() {
  bench::device device;
  const problem p{device.large};
  const float *spot = device.upload(p.spot), *strike = device.upload(p.strike), *years = device.upload(p.years);
  float *price = device.output<float>(p.n);
  const double seconds = device.seconds([&] {
    device.queue.parallel_for(sycl::range<1>(p.n), [=](sycl::id<1> i) {
      const float s = spot[i], k = strike[i], t = years[i], spread = volatility * sycl::sqrt(t);
      const float d = (sycl::log(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
      const float sold = k * sycl::exp(-rate * t) * sycl::erfc((spread - d) * half_root_2);
      price[i] = 0.5f * (s * sycl::erfc(-d * half_root_2) - sold);
    });
  });
  return p.report(seconds, device.download(price, p.n).data());
}
