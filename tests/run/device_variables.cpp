// device_global, work_group_static and scratch memory.
// flags: -std=c++20
// with: device_variables.part.cpp
#include <sycl/sycl.hpp>

#include "check.hpp"

namespace x = sycl::ext::oneapi::experimental;

struct Pair {
  char tag;
  double weight;
};

x::device_global<int[2][2]> table{1, 2, 3, 4};
static x::device_global<int> hidden;
inline x::device_global<float, decltype(x::properties{x::device_image_scope})> scale{2.5};
x::device_global<Pair> pair{Pair{'a', 0.5}};
x::device_global<Pair *> pointer;
x::device_global<const int[2]> constants;
static x::device_global<int> only_in_a_device_arm{7};
template <int N> struct Counter {
  static inline x::device_global<long> count{N};
};
SYCL_EXTERNAL extern x::device_global<int> elsewhere;
SYCL_EXTERNAL int bump_own_hidden();

x::work_group_static<int[64]> shared;

[[gnu::noinline]] int &group_counter() {
  x::work_group_static<int> counter{};
  return counter;
}

struct Scratched {
  int *out;
  std::size_t bytes;
  void operator()(sycl::nd_item<1> item) const {
    int *scratch = static_cast<int *>(x::get_work_group_scratch_memory());
    scratch[item.get_local_id(0)] = item.get_global_id(0);
    sycl::group_barrier(item.get_group());
    out[item.get_global_id(0)] = scratch[63 - item.get_local_id(0)];
  }
  auto get(x::properties_tag) const { return x::properties{x::work_group_scratch_size(bytes)}; }
};

void check_device_globals(sycl::queue &q, int *out) {
  Pair *far = sycl::malloc_shared<Pair>(1, q);
  far->tag = 9;
  const int two[2] = {20, 22};
  q.copy(&far, pointer), q.copy(two, constants);
  for (int round = 0; round < 2; ++round)
    q.single_task([=] {
      table[1][0] += 10, hidden += 1, scale = scale * 2, pair.get().weight += 1;
      (round ? Counter<1>::count : Counter<5>::count) += 100;
      elsewhere = elsewhere + 1;
      out[0] = pointer->tag, out[1] = constants[0] + constants[1], out[2] = bump_own_hidden();
      out[3] = 7;
#ifdef __SYCL_DEVICE_ONLY__
      out[3] = only_in_a_device_arm + round;
      only_in_a_device_arm = 6;
#endif
    });
  q.parallel_for(1000, [](size_t) {
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(table[0][1])++;
  });
  int cells[4], own, others;
  float factor;
  long counts[2];
  Pair read;
  q.copy(table, cells), q.copy(hidden, &own), q.copy(elsewhere, &others), q.copy(scale, &factor), q.copy(pair, &read);
  q.copy(Counter<1>::count, counts), q.copy(Counter<5>::count, counts + 1).wait();
  CHECK(cells[0] == 1 && cells[1] == 1002 && cells[2] == 23 && cells[3] == 4);
  CHECK(own == 2 && others == 42 && factor == 10 && read.tag == 'a' && read.weight == 2.5);
  CHECK(counts[0] == 101 && counts[1] == 105);
  CHECK(out[0] == 9 && out[1] == 42 && out[2] == 52 && out[3] == 7);
}

void check_local_memory(sycl::queue &q, int *out) {
  const sycl::nd_range<1> space(256, 64);
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> accessor(64, h);
     const x::properties scratch{x::work_group_scratch_size(64 * sizeof(int))};
     h.parallel_for(space, scratch, [=](sycl::nd_item<1> item) {
       const int own = item.get_local_id(0), group = item.get_group(0);
       static x::work_group_static<long[64]> inner;
       int *bytes = static_cast<int *>(x::get_work_group_scratch_memory());
       shared[own] = own, inner[own] = 100 * group, accessor[own] = 1000, bytes[own] = 10000;
       if (own == 5) group_counter() = 100000 * group;
       sycl::group_barrier(item.get_group());
       const int other = 63 - own;
       out[item.get_global_id(0)] = shared[other] + inner[other] + accessor[other] + bytes[other] + group_counter();
     });
   }).wait();
  for (int i = 0; i < 256; ++i) CHECK(out[i] == 63 - i % 64 + 100100 * (i / 64) + 11000);

  q.parallel_for(space, Scratched{out, 64 * sizeof(int)}).wait();
  for (int i = 0; i < 256; ++i) CHECK(out[i] == (i ^ 63));
  CHECK_THROWS(sycl::errc::memory_allocation, q.parallel_for(space, Scratched{out, size_t(1) << 30}));
}

int main() {
  sycl::queue q(sycl::property::queue::in_order{});
  int *out = sycl::malloc_shared<int>(256, q);
  check_device_globals(q, out);
  check_local_memory(q, out);
}
