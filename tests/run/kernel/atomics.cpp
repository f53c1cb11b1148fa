// Atomic operations from many work-items, in global and local memory.
#include "shared.hpp"

template <class T, sycl::addrspace Space = sycl::addrspace_generic>
using ref = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device, Space>;

template <class T> void arithmetic(sycl::queue &q) {
  shared<T> values(q, 5, 500);
  T *v = values.get();
  q.parallel_for(sycl::range<1>(2000), [=](sycl::id<1> i) {
     ref<T>{v[0]} += 2;
     ref<T>(v[1]).fetch_sub(1);
     ref<T>(v[2]).fetch_min(T(int(i) - 100));
     ref<T>(v[3]).fetch_max(T(int(i) - 100));
     for (T seen = ref<T>(v[4]); !ref<T>(v[4]).compare_exchange_weak(seen, seen + 3);) {}
   }).wait();
  CHECK(v[0] == 4500 && v[1] == T(-1500) && v[4] == 6500);
  CHECK(v[2] == T(std::is_signed_v<T> ? -100 : 0) && v[3] == T(std::is_signed_v<T> ? 1899 : -1));
}

int main() {
  sycl::queue q;
  arithmetic<int>(q);
  arithmetic<unsigned long>(q);
  arithmetic<float>(q);
  arithmetic<double>(q);

  shared<unsigned> counts(q, 3);
  shared<double *> cursor(q, 1);
  shared<double> cells(q, 256);
  cursor[0] = cells.get();
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<unsigned> mask(1, h);
     unsigned *count = counts.get();
     double **next = cursor.get();
     h.parallel_for(sycl::nd_range<1>(256, 16), [=](sycl::nd_item<1> it) {
       if (it.get_group().leader()) mask[0] = 0;
       it.barrier();
       ref<unsigned, sycl::addrspace_local>{mask[0]} |= 1u << it.get_local_id(0);
       it.barrier();
       if (mask[0] == 0xffff) ++ref<unsigned>(count[0]);
       sycl::atomic_fetch_add(sycl::atomic<unsigned>(sycl::global_ptr<unsigned>(count + 1)), 2);
       *ref<double *>(*next)++ += 1;
     });
   }).wait();
  CHECK(counts[0] == 256 && counts[1] == 512 && cursor[0] == cells.get() + 256);
  for (int i = 0; i < 256; ++i) CHECK(cells[i] == 1);
}
