// A work-item's copy of a capture is in private memory, even if it is never changed.
#include "../kernel/shared.hpp"

struct record {
  float a;
  int b;
  char c;
};

int main() {
  constexpr auto space = sycl::access::address_space::private_space;
  sycl::queue q;
  const shared<record> in(q, 1, record{4, 5, 6});
  const shared<int> out(q, 4);
  const record given{1, 2, 3};
  q.parallel_for(2, [=, in = in.get(), out = out.get()](int i) {
     record whole = given, either = given;
     const auto pointer = sycl::address_space_cast<space, sycl::access::decorated::no>(&whole);
     out[i] = pointer ? pointer->b + pointer->c : -1;
     const auto chosen = sycl::address_space_cast<space, sycl::access::decorated::no>(i ? in : &either);
     out[2 + i] = chosen ? chosen->b : -1;
   }).wait();
  CHECK(out[0] == 5 && out[1] == 5 && out[2] == 2 && out[3] == -1);

  // So is the capture itself, which is read where the launch put it.
  const int table[4] = {10, 11, 12, 13};
  q.parallel_for(2, [=, in = in.get(), out = out.get()](int i) {
     const auto element = sycl::address_space_cast<space, sycl::access::decorated::no>(table + i);
     out[i] = element ? *element : -1;
     const auto chosen = sycl::address_space_cast<space, sycl::access::decorated::no>(i ? &in->b : table + 3);
     out[2 + i] = chosen ? *chosen : -1;
   }).wait();
  CHECK(out[0] == 10 && out[1] == 11 && out[2] == 13 && out[3] == -1);
}
