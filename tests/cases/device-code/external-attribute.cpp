// Clang's attribute does what SYCL_EXTERNAL does.
// modes: 2020
// with: external-attribute.b.part.cpp
// prints: 42
#include <sycl/sycl.hpp>

[[clang::sycl_external]] int twice(int x);

int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *v = twice(21); }).wait();
  std::printf("%d\n", *v);
}
