// A one-kernel program, for timing a whole process.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int *values = sycl::malloc_shared<int>(1024, queue);
  queue.parallel_for(sycl::range<1>(1024), [=](sycl::id<1> i) { values[i] = 2 * i[0]; }).wait();
  const bool right = values[1023] == 2046;
  sycl::free(values, queue);
  return !right;
}
