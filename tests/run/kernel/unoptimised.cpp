// What the optimiser otherwise settles, in the CPU's code for a debugger: which work-group memory a call gets, where
// constants and variables are, and where a pointer points. Other devices get their usual code from the same build.
// flags: -O0 -g
#include "shared.hpp"

namespace oneapi = sycl::ext::oneapi;

constexpr sycl::specialization_id<int> given{1}, left{2};
oneapi::experimental::device_global<int> counter, unread;

int *fresh(sycl::group<2> group) { return oneapi::group_local_memory_for_overwrite<int>(group).get(); }

template <sycl::access::address_space Space> bool is_in(int *pointer) {
  return sycl::address_space_cast<Space, sycl::access::decorated::no>(pointer) != nullptr;
}

int main() {
  using space_kind = sycl::access::address_space;
  sycl::queue q;
  const shared<int> memory(q, 2);
  int *failed = memory.get(), *sum = failed + 1;
  *failed = *sum = 0;
  q.submit([&](sycl::handler &h) {
     h.set_specialization_constant<given>(7);
     sycl::local_accessor<int> tile(40, h);
     const sycl::nd_range<2> space({6, 40}, {2, 20});
     h.parallel_for(space, sycl::reduction(sum, sycl::plus<>()), [=](sycl::nd_item<2> it, auto &total, sycl::kernel_handler kh) {
       const auto group = it.get_group();
       const auto lanes = it.get_sub_group();
       int id = it.get_local_linear_id(), *first = fresh(group), *second = fresh(group), large[20000];
       [[maybe_unused]] int unused = unread;
       if (group.leader()) *first = 1, *second = 2;
       large[id * 500] = tile[id] = id;
       sycl::group_barrier(group);
       EXPECT(*first == 1 && *second == 2 && tile[39 - id] == 39 - id && large[id * 500] == id);
       EXPECT(kh.get_specialization_constant<given>() == 7 && kh.get_specialization_constant<left>() == 2);
       EXPECT(is_in<space_kind::local_space>(first) && is_in<space_kind::local_space>(&tile[id]));
       EXPECT(is_in<space_kind::global_space>(failed) && !is_in<space_kind::global_space>(&id));
       EXPECT(sycl::exclusive_scan_over_group(group, 1, sycl::plus<>()) == id);
       EXPECT(sycl::group_broadcast(lanes, id) == id - int(lanes.get_local_linear_id()));
       EXPECT(sycl::any_of_group(group, id == 39) && !sycl::all_of_group(group, id < 39));
       sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(counter.get())++;
       total += it.get_global_id(0) * 40 + it.get_global_id(1);
     });
   }).wait();
  int count = 0;
  q.copy(counter, &count).wait();
  CHECK(*failed == 0 && *sum == 240 * 239 / 2 && count == 240);
}
