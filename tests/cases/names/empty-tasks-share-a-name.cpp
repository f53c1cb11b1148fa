// Two files may give one name to tasks that do nothing.
// modes: 2020
// with: empty-tasks-share-a-name.b.part.cpp
// prints: 1 kernel
#include <sycl/sycl.hpp>
class Idle;
int main() {
  sycl::queue().single_task<Idle>([] {}).wait();
  std::printf("%zu kernel\n", sycl::get_kernel_ids().size());
}
