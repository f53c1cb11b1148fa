// Launches beyond what one plain CUDA launch allows.
#include "../check.hpp"

#include <array>
#include <numeric>
#include <sycl/sycl.hpp>

sycl::queue queue{sycl::property::queue::in_order{}};
using total = sycl::atomic_ref<std::uint64_t, sycl::memory_order::relaxed, sycl::memory_scope::device>;

void more_than_2_to_the_32_items(std::uint64_t *sum) {
  if (!queue.get_device().is_gpu()) return (void)std::puts("skipped: 2^32 work-items need a GPU");
  constexpr std::uint64_t step = 1 << 20, count = 4100;
  const auto visit = [=](std::uint64_t i) {
    if (i % step == step - 1) total{ *sum} += i / step + 1;
  };
  *sum = 0;
  queue.parallel_for(sycl::range<1>(step * count), [=](sycl::id<1> i) { visit(i); });
  queue.parallel_for(sycl::range<2>(count * 4, step / 4), [=](sycl::item<2> item) { visit(item.get_linear_id()); });
  queue.parallel_for(sycl::nd_range<1>(step * count, 512), [=](sycl::nd_item<1> item) {
    visit(item.get_group(0) * item.get_local_range(0) + item.get_local_id(0));
  });
  queue.wait();
  CHECK(*sum == 3 * count * (count + 1) / 2);
}

void more_than_65535_groups(std::uint64_t *sum) {
  constexpr std::uint64_t groups = 70'001;
  for (const auto size : {sycl::range<3>(2 * groups, 2, 2), {2, 2 * groups, 2}}) {
    *sum = 0;
    queue
        .parallel_for(sycl::nd_range<3>(size, {2, 2, 2}),
                      [=](sycl::nd_item<3> item) {
                        const bool is_right =
                            item.get_group_range().size() == groups && item.get_global_range() == size;
                        if (item.get_local_linear_id() == 7)
                          total{ *sum} +=
                              is_right * (item.get_group_linear_id() + item.get_global_id(0) + item.get_global_id(1));
                      })
        .wait();
    CHECK(*sum == 3 * groups * (groups - 1) / 2 + 2 * groups);
  }
}

void all_of_local_memory(std::uint64_t *sum) {
  const std::size_t count =
      std::min<std::size_t>(queue.get_device().get_info<sycl::info::device::local_mem_size>() / 4, 1 << 16);
  queue
      .submit([&](sycl::handler &handler) {
        const sycl::local_accessor<unsigned> values(count, handler);
        handler.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
          for (std::size_t i = item.get_local_id(0); i < count; i += 64) values[i] = i;
          sycl::group_barrier(item.get_group());
          if (item.get_local_id(0) == 1) *sum = values[count - 1] + values[2];
        });
      })
      .wait();
  CHECK(*sum == count + 1);
}

template <std::size_t Count> void large_arguments(std::uint64_t *sum) {
  std::array<unsigned, Count> values;
  std::iota(values.begin(), values.end(), 1);
  *sum = 0;
  queue.parallel_for(sycl::range<1>(Count), [=](sycl::id<1> i) { total{ *sum} += values[i]; }).wait();
  CHECK(*sum == Count * (Count + 1) / 2);
}

// The kernel wants more registers than each of 1024 threads can have.
void the_largest_group(std::uint64_t *sum) {
  const std::size_t size =
      std::min<std::size_t>(queue.get_device().get_info<sycl::info::device::max_work_group_size>(), 1024);
  const auto mix = [](std::uint64_t seed, int rounds) {
    std::uint64_t state[48];
    for (int i = 0; i < 48; ++i) state[i] = seed + i;
    for (int round = 0; round < rounds; ++round)
      for (int i = 0; i < 48; ++i) state[i] += state[(i + 7) % 48] ^ state[(i + 29) % 48];
    return state[0];
  };
  *sum = 0;
  queue
      .parallel_for(sycl::nd_range<1>(size, size),
                    [=](sycl::nd_item<1> item) { total{ *sum} += mix(item.get_local_id(0), size / 64); })
      .wait();
  for (std::size_t i = 0; i < size; ++i) *sum -= mix(i, size / 64);
  CHECK(*sum == 0);
}

void short_sub_groups(std::uint64_t *wrong) {
  *wrong = 0;
  for (const auto group : {sycl::range<2>(1, 5), {7, 7}, {3, 43}})
    queue.parallel_for(sycl::nd_range<2>(group * 2, group), [=](sycl::nd_item<2> item) {
      const sycl::sub_group lanes = item.get_sub_group();
      const unsigned lane = lanes.get_local_linear_id(), size = lanes.get_local_linear_range(),
                     id = item.get_local_linear_id();
      total{ *wrong} += (sycl::select_from_group(lanes, id, size - 1) != id - lane + size - 1) +
                        !sycl::all_of_group(lanes, lane < size) +
                        (sycl::reduce_over_group(lanes, 1u, sycl::plus<>()) != size) +
                        (sycl::reduce_over_group(item.get_group(), 1u, sycl::plus<>()) != group.size());
    });
  queue.wait();
  CHECK(*wrong == 0);
}

int main() {
  std::uint64_t *sum = sycl::malloc_shared<std::uint64_t>(1, queue);
  more_than_2_to_the_32_items(sum);
  more_than_65535_groups(sum);
  all_of_local_memory(sum);
  large_arguments<2000>(sum);
  large_arguments<10'000>(sum);
  the_largest_group(sum);
  short_sub_groups(sum);
  sycl::free(sum, queue);
}
