// A name may hold the types that a mangling abbreviates.
// modes: 2020
// prints: 1
#include <sycl/sycl.hpp>
template <class...> class Tag;
int main() {
  sycl::queue q;
  q.single_task<Tag<const char *>>([] {});
  q.single_task<Tag<const char>>([] {}).wait();
  std::printf("%d\n", sycl::get_kernel_id<Tag<const char *>>() != sycl::get_kernel_id<Tag<const char>>());
}
