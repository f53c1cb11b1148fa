// device_has takes a pack, and needs no parentheses.
// modes: 2020
// kernel Pack: device_has(6,7)
// kernel Bare: device_has
#include <sycl/sycl.hpp>
template <sycl::aspect... A> struct Needs {
  [[sycl::device_has(A...)]] void operator()() const {}
};
void launch(sycl::queue &q) {
  q.single_task<class Pack>(Needs<sycl::aspect::fp16, sycl::aspect::fp64>());
  q.single_task<class Bare>([]() [[sycl::device_has]] {});
}
