#include <sycl/sycl.hpp>

#include "dot.hpp"

double dot(const std::vector<double> &a, const std::vector<double> &b) {
  sycl::buffer<double> left(a.data(), a.size()), right(b.data(), b.size()), result(1);
  sycl::queue().submit([&](sycl::handler &handler) {
    sycl::accessor x(left, handler, sycl::read_only), y(right, handler, sycl::read_only);
    auto total = sycl::reduction(result, handler, sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
    handler.parallel_for(sycl::range(a.size()), total, [=](sycl::id<1> i, auto &sum) { sum += x[i] * y[i]; });
  });
  return result.get_host_access()[0];
}
