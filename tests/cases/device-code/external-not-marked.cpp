// A definition without SYCL_EXTERNAL has no device code.
// modes: 2020
// with: external-not-marked.b.part.cpp
// link-error: host_only
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int host_only();
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *v = host_only(); }).wait();
}
