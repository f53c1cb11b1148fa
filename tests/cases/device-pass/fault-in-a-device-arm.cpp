// A device's arm is checked as any code is, and a message that all texts draw is given once.
// modes: 2020
#include <sycl/sycl.hpp>

int counter;
[[deprecated]] inline int old() { return 1; }

void launch(sycl::queue &q, int *out) {
  q.single_task([=] {
    *out = old(); // warning
#if defined(__NVPTX__)
    asm("mov.u32 %0, 1;" : "=a"(*out)); // error
#elif defined(__SYCL_DEVICE_ONLY__)
    *out = counter; // error
#endif
  });
}
