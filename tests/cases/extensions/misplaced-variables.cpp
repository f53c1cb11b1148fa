// A variable that a device or a work-group should own is refused where it would silently be something else.
// modes: 2020
// flags: -std=c++20
#include <sycl/sycl.hpp>

namespace x = sycl::ext::oneapi::experimental;

int on_the_host;
x::device_global<int> first, second, array[2];
x::device_global<int *> pointer{&on_the_host};
constexpr x::device_global<int> *table[] = {&first, &second};
struct Holder {
  x::work_group_static<int> member;
};

void launch(sycl::queue &q, int index) {
  q.single_task([=] { array[index] = 1; });     // error
  q.single_task([=] { *pointer.get() = 1; });   // error
  q.single_task([=] { *table[index] = 1; });    // error
  q.single_task([=] { Holder().member = 1; });  // error
}
