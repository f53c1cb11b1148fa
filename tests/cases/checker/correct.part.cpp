#include "../../run/check.hpp"
#include <sycl/sycl.hpp>

#include <algorithm>
#include <thread>
#include <vector>

using namespace sycl;
template <memory_order Order, memory_scope Scope = memory_scope::device> using counter = atomic_ref<int, Order, Scope>;
constexpr int n = 4096;
const nd_range<1> groups(n, 64);

static void synchronisation(queue &q, int *data, int *flags) {
  // A lock, then a chain of flags in which each group hands on what it has from all before it.
  q.parallel_for(n, [=](int) {
     const counter<memory_order::acq_rel> lock(flags[0]);
     while (lock.exchange(1)) {}
     ++data[0];
     lock = 0;
   }).wait();
  CHECK(data[0] == n);
  q.parallel_for(groups, [=](nd_item<1> it) {
     const int group = it.get_group(0), i = it.get_global_id(0);
     if (group > 0 && it.get_group().leader())
       while (!counter<memory_order::acq_rel>(flags[group - 1])) {}
     group_barrier(it.get_group());
     data[i] = group == 0 ? 1 : data[i - 64] + data[63 - i % 64];
     group_barrier(it.get_group());
     if (it.get_group().leader()) counter<memory_order::acq_rel>{flags[group]} = 1;
   }).wait();
  CHECK(data[n - 1] == 64);

  // The last group to finish adds up, with fences around a relaxed count.
  flags[0] = 0;
  q.parallel_for(groups, [=](nd_item<1> it) {
     data[it.get_global_id(0)] = 1;
     group_barrier(it.get_group(), memory_scope::device);
     const int ticket = it.get_group().leader() ? counter<memory_order::relaxed>(flags[0])++ : 0;
     if (group_broadcast(it.get_group(), ticket) != n / 64 - 1) return;
     group_barrier(it.get_group(), memory_scope::device);
     const int sum = joint_reduce(it.get_group(), data, data + n, plus<>());
     if (it.get_group().leader()) flags[1] = sum;
   }).wait();
  CHECK(flags[1] == n);

  // A sub-group's barrier orders its own work-items, and one sub-group may wait for a later one.
  flags[0] = 0;
  q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> it) {
     const int i = it.get_local_id(0);
     const counter<memory_order::acq_rel, memory_scope::work_group> flag(flags[0]);
     data[i] = i;
     group_barrier(it.get_sub_group());
     data[64 + i] = data[i ^ 1];
     if (i == 63) flag = 1;
     while (!any_of_group(it.get_sub_group(), flag.load())) {}
     data[128 + i] = data[32];
   }).wait();
  CHECK(data[64] == 1 && data[128] == 32);
}

struct padded {
  char tag;
  double value;
};
constexpr const char *words[] = {"zero", "one"};

static void addresses(queue &q, int *data, int *flags) {
  std::vector<int> cells(n, 1);
  buffer<int> whole(cells), half(whole, n / 2, n / 2);
  int *const from_one = data - 1;
  char *const bytes = reinterpret_cast<char *>(flags);
  q.submit([&](handler &h) {
     const accessor all(whole, h, read_only), upper(half, h, read_only);
     const local_accessor<padded> records(64, h);
     const local_accessor<int> first(64, h), second(64, h);
     h.parallel_for(groups, [=](nd_item<1> it) {
       const int i = it.get_global_id(0), own = it.get_local_id(0);
       records[own].tag = words[own % 2][0];
       first[own] = *(&upper[n / 2] - 1);
       int *from = &first[0], *to = &second[0];
       for (int round = 0; round < 3; ++round, std::swap(from, to)) {
         group_barrier(it.get_group());
         to[own] = from[63 - own];
       }
       const padded copy = records[63 - own];
       bytes[i] = copy.tag;
       from_one[i + 1] = std::count(&all[n - 8], &all[n], 1) + from[own];
     });
   }).wait();
  CHECK(data[0] == 9 && bytes[0] == 'o' && bytes[1] == 'z');

  // A buffer's memory is current if no kernel has written the buffer, and again after a host accessor.
  for (const int value : {1, 2}) {
    q.submit([&](handler &h) {
      const accessor all(whole, h);
      h.parallel_for(n, [=](id<1> i) { all[i] == value || (all[i] = value); });
    });
    CHECK(value == 1 ? cells[5] == 1 : host_accessor(whole)[5] == 2);
  }
}

static void commands(queue &q, int *data, int *flags) {
  const auto increase = [=](int i) { ++data[i]; };
  const event filled = q.fill(data, 0, n), beside = q.fill(flags, 0, n);
  const event once = q.parallel_for(n, filled, increase), between = q.single_task(once, [] {});
  q.parallel_for(n, between, increase);
  q.ext_oneapi_submit_barrier();
  const event done = q.parallel_for(n, increase);
  while (done.get_info<info::event::command_execution_status>() != info::event_command_status::complete) {}
  CHECK(data[0] == 3);

  // A host task, a buffer and another thread's wait all order USM too.
  const event task = q.submit([&](handler &h) {
    h.host_task([=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      data[0] = 10;
    });
  });
  buffer<int> token(1);
  for (int round = 0; round < 2; ++round)
    q.submit([&](handler &h) {
      h.depends_on(task);
      const accessor unused(token, h);
      h.parallel_for(n, increase);
    });
  const host_accessor held(token);
  CHECK(data[0] == 12);
  std::thread([&] { q.parallel_for(n, increase).wait(); }).join();

  // The host and two kernels may all read, and each may have its own part.
  q.parallel_for(64, [=](int i) { flags[i] = data[i]; });
  q.parallel_for(64, [=](int i) { flags[64 + i] = data[i]; });
  flags[128] = data[0];
  q.wait();
  CHECK(flags[0] == 13 && flags[64] == 13 && flags[128] == 13);
}

int main() {
  queue q;
  CHECK(!q.get_device().has(aspect::usm_system_allocations));
  for (const auto test : {synchronisation, addresses, commands}) {
    int *data = malloc_shared<int>(n, q), *flags = malloc_host<int>(n, q);
    std::fill_n(data, n, 0), std::fill_n(flags, n, 0);
    test(q, data, flags);
    free(data, q), free(flags, q);
  }
}
