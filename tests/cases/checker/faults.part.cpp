// One fault for each argument. Its report must give the lines that end in its name, or else the one that tests for it.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

using namespace sycl;
template <memory_order Order, memory_scope Scope> using counter = atomic_ref<int, Order, Scope>;
constexpr auto relaxed = memory_order::relaxed;

static void put(int *to, int i) {
  to[i] = i; // in_helper
}

int main(int, char **arguments) {
  queue q{gpu_selector_v};
  int *const shared = malloc_shared<int>(128, q);
  int *const other = malloc_shared<int>(128, q), *const device = malloc_device<int>(128, q);
  std::fill_n(shared, 128, 0);
  std::vector<int> host(128);
  const nd_range<1> two_groups(128, 64);
  const auto with_tile = [&](auto body) {
    q.submit([&](handler &h) {
      const local_accessor<int> tile(64, h), next(64, h);
      h.parallel_for(two_groups, [=](nd_item<1> it) { body(it, int(it.get_local_id(0)), tile, next); });
    });
  };
  const std::string fault = arguments[1];

  if (fault == "past_usm") q.parallel_for(129, [=](id<1> i) { shared[i] = 1; });
  if (fault == "before_usm") q.parallel_for(128, [=](int i) { other[i] = shared[i - 1]; });
  if (const auto far = other - shared; fault == "into_other_usm") q.single_task([=] { shared[far] = 1; });
  if (fault == "in_helper") q.parallel_for(129, [=](int i) { put(shared, i); });
  if (int *null = nullptr; fault == "null") q.single_task([=] { null[3] = 1; });
  if (int *plain = host.data(); fault == "host_pointer") q.parallel_for(128, [=](int i) { shared[i] = plain[i]; });
  if (fault == "host_sum") q.parallel_for(128, reduction(host.data(), plus<>()), [](id<1>, auto &sum) { ++sum; });
  if (fault == "freed") {
    free(other, q);
    q.parallel_for(128, [=](int i) { shared[i] = other[i]; }); // freed
  }
  if (fault == "private_array")
    q.parallel_for(5, [=](int i) {
      int own[4] = {1, 2, 3, 4};
      shared[i] = own[i]; // private_array
    });
  if (fault == "past_local") with_tile([=](auto, int i, auto tile, auto next) { next[i] = tile[i + 1] = 0; });
  if (fault == "past_local_pointer") with_tile([=](auto, int i, auto tile, auto next) { next[i] = (&tile[0])[2 * i] = 0; });
  if (fault == "dimension") {
    buffer<int, 2> grid(host.data(), range<2>(8, 16));
    q.submit([&](handler &h) {
      const accessor cells(grid, h);
      h.parallel_for(range<2>(7, 1), [=](id<2> i) { cells[i[0]][16] = 1; }); // dimension
    });
  }
  if (fault == "ranged") {
    buffer<int> row(host);
    q.submit([&](handler &h) {
      const accessor part(row, h, range<1>(8), id<1>(4));
      h.parallel_for(9, [=](id<1> i) { part[i] = 1; }); // ranged
    });
  }
  if (fault == "device_on_host") host[0] = device[3];
  if (fault == "device_in_library") host[0] = std::accumulate(device, device + 128, 0);
  if (fault == "past_usm_on_host") shared[fault.size() * 8] = 1;
  if (fault == "long_copy") q.memcpy(device, host.data(), 129 * sizeof(int));

  if (fault == "range_race") q.parallel_for(128, [=](int i) { shared[i / 2] += i; });
  if (char *bytes = reinterpret_cast<char *>(shared); fault == "byte_race")
    q.parallel_for(3, [=](int i) {
      if (i < 2) bytes[i] = char(shared[4]); // byte_race
      else shared[5] = bytes[0]; // byte_race
    });
  if (fault == "read_then_write")
    with_tile([=](auto it, int i, auto tile, auto) {
      tile[i] = i;
      group_barrier(it.get_group());
      shared[it.get_global_id(0)] = tile[0]; // read_then_write
      group_barrier(it.get_sub_group());
      if (i == 0) tile[0] = 1; // read_then_write
    });
  if (fault == "across_groups")
    q.parallel_for(two_groups, [=](nd_item<1> it) {
      shared[it.get_global_id(0)] = 1; // across_groups
      group_barrier(it.get_group(), memory_scope::device);
      other[it.get_global_id(0)] = shared[127 - it.get_global_id(0)]; // across_groups
    });
  if (fault == "narrow_scope") q.parallel_for(two_groups, [=](nd_item<1>) { ++counter<relaxed, memory_scope::work_group>(*shared); });
  if (fault == "plain_then_atomic")
    q.parallel_for(two_groups, [=](nd_item<1> it) {
      if (it.get_global_id(0) == 0) *shared = 0; // plain_then_atomic
      ++counter<relaxed, memory_scope::device>(*shared); // plain_then_atomic
    });
  if (fault == "relaxed_flag")
    q.parallel_for(2, [=](int i) {
      const counter<relaxed, memory_scope::device> flag(*shared);
      if (i == 0) other[0] = 1, flag = 1; // relaxed_flag
      else if (flag) other[1] = other[0]; // relaxed_flag
    });
  if (fault == "early_release")
    q.parallel_for(2, [=](int i) {
      const counter<memory_order::acq_rel, memory_scope::device> flag(*shared);
      if (i == 0) flag = 1, other[0] = 1; // early_release
      else if (flag) other[1] = other[0]; // early_release
    });
  if (fault == "narrow_fence")
    q.parallel_for(two_groups, [=](nd_item<1> it) {
      const counter<relaxed, memory_scope::device> flag(*shared);
      if (it.get_global_id(0) == 0) other[0] = 1; // narrow_fence
      atomic_fence(memory_order::release, memory_scope::work_group);
      if (it.get_global_id(0) == 0) flag = 1;
      if (it.get_global_id(0) != 64 || !flag) return;
      atomic_fence(memory_order::acquire, memory_scope::device);
      other[1] = other[0]; // narrow_fence
    });
  if (fault == "in_reduction") q.parallel_for(range<1>(128), reduction(device, plus<>()), [=](id<1> i, auto &sum) { sum += shared[i / 2]++; });
  if (fault == "hierarchical")
    q.submit([&](handler &h) {
      h.parallel_for_work_group(range<1>(2), range<1>(8), [=](group<1> g) {
        int sum = 0;
        g.parallel_for_work_item([&](h_item<1>) { sum += 1; }); // hierarchical
        shared[g[0]] = sum;
      });
    });
  if (fault == "two_kernels") {
    q.parallel_for(128, [=](int i) { device[i] = i; }); // two_kernels
    q.parallel_for(128, [=](int i) { shared[i] = device[i]; }); // two_kernels
  }
  if (fault == "copy_and_kernel") {
    q.memcpy(device, host.data(), 128 * sizeof(int)); // copy_and_kernel
    q.parallel_for(128, [=](int i) { shared[i] = device[i]; }); // copy_and_kernel
  }
  if (fault == "no_wait") {
    q.parallel_for(128, [=](int i) { shared[i] = i; }); // no_wait
    host[0] = shared[5]; // no_wait
  }
  if (fault == "live_buffer") {
    buffer<int> row(host);
    q.submit([&](handler &h) {
       const accessor cells(row, h);
       h.parallel_for(128, [=](id<1> i) { cells[i] = 1; }); // live_buffer
     }).wait();
    shared[0] = host[7]; // live_buffer
  }

  if (fault == "partial_barrier") with_tile([=](auto it, int i, auto, auto) { if (i < 40) group_barrier(it.get_group()); });
  if (fault == "two_barriers")
    with_tile([=](auto it, int i, auto, auto) {
      if (i % 2) group_barrier(it.get_group()); // two_barriers
      else group_barrier(it.get_group()); // two_barriers
    });
  if (fault == "partial_reduce") with_tile([=](auto it, int i, auto, auto) { if (i) reduce_over_group(it.get_group(), i, plus<>()); });
  if (fault == "partial_shuffle") with_tile([=](auto it, int i, auto, auto) { if (i % 4) shift_group_left(it.get_sub_group(), i); });

  if (fault == "unwritten")
    with_tile([=](auto it, int i, auto tile, auto) {
      // What the first group wrote is not the second's.
      if (i < 63 || it.get_group(0) == 0) tile[i] = i;
      group_barrier(it.get_group());
      shared[it.get_global_id(0)] = tile[63 - i]; // unwritten
    });
  if (fault == "unwritten_counter") with_tile([=](auto, int, auto tile, auto) { ++counter<relaxed, memory_scope::work_group>(tile[0]); });
  if (fault == "unwritten_variable")
    q.parallel_for(two_groups, [=](nd_item<1> it) {
      shared[it.get_global_id(0)] = *ext::oneapi::group_local_memory_for_overwrite<int>(it.get_group()); // unwritten_variable
    });
  if (fault == "past_pooled" || fault == "freed_pooled") {
    namespace ex = ext::oneapi::experimental;
    queue ordered(property::queue::in_order{});
    int *const pooled = static_cast<int *>(ex::async_malloc(ordered, usm::alloc::device, 12));
    if (fault[0] == 'p') ordered.single_task([=] { pooled[3] = 1; }); // past_pooled
    ex::async_free(ordered, pooled);
    // A pool would lend the same memory again here.
    ex::async_malloc(ordered, usm::alloc::device, 12);
    if (fault[0] == 'f') ordered.single_task([=] { pooled[0] = 1; }); // freed_pooled
    ordered.wait();
  }
  q.wait();
}
