// A kernel uses the aspects of the overriders that it may call.
// checked: by reading
// modes: 2020
#include <sycl/sycl.hpp>

struct Work { virtual void run(float *) const {} };
struct Precise : Work { void run(float *x) const override { *x = *x * 0.1; } };

int main() {
  sycl::queue q;
  float *x = sycl::malloc_shared<float>(1, q);
  q.single_task([=]() [[sycl::device_has()]] {  // warning
    Work plain;
    Precise precise;
    (*x ? plain : precise).run(x);
  });
}
