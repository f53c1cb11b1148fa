// Local accessors lie in the order of a kernel's captures, not of their making, with no room for those that it lacks.
#include "../check.hpp"
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  auto *found = sycl::malloc_shared<std::uintptr_t>(3, q);
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> second(4, h), unused(100, h), first(64, h), again = first;
    h.parallel_for(sycl::nd_range<1>{1, 1}, [first, second, again, found](sycl::nd_item<1>) {
      found[0] = reinterpret_cast<std::uintptr_t>(&first[0]);
      found[1] = reinterpret_cast<std::uintptr_t>(&second[0]);
      found[2] = reinterpret_cast<std::uintptr_t>(&again[0]);
    });
  }).wait();
  CHECK(found[1] - found[0] == 64 * sizeof(int));
  CHECK(found[2] == found[0]);
  sycl::free(found, q);
}
