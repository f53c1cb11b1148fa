// Using an optional feature that device_has leaves out draws a warning.
// modes: 2020
#include <sycl/sycl.hpp>
double third(float x) { return x / 3.0; }
void launch(sycl::queue &q, float *v, long *n) {
  q.single_task([=]() [[sycl::device_has()]] { *v = third(*v); });  // warning
  q.single_task([=]() [[sycl::device_has(sycl::aspect::fp64)]] { *v = third(*v); });
  q.single_task([=]() [[sycl::device_has()]] { *v = sycl::sqrt(*v); });
  q.single_task([=]() [[sycl::device_has(sycl::aspect::fp64)]] { *v = sycl::half(*v) * sycl::half(2.f); });  // warning
  q.single_task([=]() [[sycl::device_has()]] {  // warning
    sycl::atomic_ref<long, sycl::memory_order::relaxed, sycl::memory_scope::device>(*n).fetch_add(1);
  });
  q.single_task([=]() [[sycl::device_has()]] { *v = sycl::half(*v); });  // warning
  q.single_task([=]() [[sycl::device_has()]] { *v = [](float x) { return float(x * 0.1); }(*v); });  // warning
}
