// A kernel that uses a null `local_ptr` as memory keeps its code and draws a warning. One that tests it first does not.
// checked: by reading
// modes: 2020
// prints: 62 60 0 7
#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(33, q);
  const sycl::nd_range<1> all{32, 32};
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> real(32, h);
    h.parallel_for<class Reverse>(all, [=](sycl::nd_item<1> item) { // warning
      const sycl::local_ptr<int> none = nullptr, some = real;
      const int id = item.get_local_id(0);
      none[id] = id;
      some[id] = id;
      sycl::group_barrier(item.get_group());
      out[id] = none[31 - id] + some[31 - id];
    });
  });
  q.parallel_for(all, [=](sycl::nd_item<1> item) {
    const sycl::local_ptr<int> none = nullptr;
    if (item.get_local_id(0) == 0) out[32] = none != nullptr ? *none : 7;
  });
  q.wait();
  std::printf("%d %d %d %d\n", out[0], out[1], out[31], out[32]);
}
