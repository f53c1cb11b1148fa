// The functions of <complex> give on a device what they give on the host.
// modes: 2020
// prints: 0 differ
#include <sycl/sycl.hpp>
#include <complex>
using C = std::complex<double>;
void apply(C z, C *out) {
  C all[] = {abs(z), arg(z), exp(z), log(z), sqrt(z), sqrt(-z), pow(z, z), sin(z), cos(z), tan(z), tanh(z), 1. / z};
  std::copy(std::begin(all), std::end(all), out);
}
int main() {
  sycl::queue q;
  C *device = sycl::malloc_shared<C>(12, q), host[12], z(0.75, -1.25);
  q.single_task([=] { apply(z, device); }).wait();
  apply(z, host);
  int differ = 0;
  for (int i = 0; i < 12; ++i) differ += !(abs(device[i] - host[i]) < 1e-13);
  std::printf("%d differ\n", differ);
}
