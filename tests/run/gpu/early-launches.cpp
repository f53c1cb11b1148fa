// A GPU lets a kernel compute beside earlier ones that write nothing that it reads. Random commands on a few arrays must
// still give what they give one after another. Some work-items are slow, so that a kernel's writes come late.
#include "../check.hpp"

#include <random>
#include <sycl/sycl.hpp>
#include <vector>

constexpr unsigned arrays = 5, group = 64;

// What work-item `i` makes of a distant element.
unsigned mix(const unsigned *from, unsigned count, unsigned i, unsigned rounds) {
  unsigned value = from[count - 1 - i];
  for (unsigned round = i % 2048 == 33 ? rounds : 1; round > 0; --round) value = (value ^ value >> 7) * 0x9e3779b1 + i;
  return value;
}

enum Kind { map, nothing, rows, tall, deep, add, sum, reverse, store_through_table, load_through_table, from_end, fill, copy, kinds };

struct Step {
  unsigned kind, from, to, rounds;
};

void submit(sycl::queue &queue, unsigned *const *all, unsigned *const *table, unsigned count, Step step) {
  const unsigned *from = all[step.from], *end = from + count, rounds = step.rounds;
  unsigned *to = all[step.to];
  const auto each = [&](auto kernel) { queue.parallel_for(sycl::range(count), [=](sycl::id<1> i) { kernel(i[0]); }); };
  using Atomic = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  switch (step.kind) {
  case nothing: return each([=](unsigned i) { if (const unsigned value = mix(from, count, i, 1); rounds == 0 && value) to[i] = value; });
  case rows: // Four work-items share an element, which the one with the right place in the grid writes.
    return void(queue.parallel_for(sycl::nd_range<2>({4, count}, {1, group}), [=](sycl::nd_item<2> item) {
      const unsigned i = item.get_global_id(1), value = mix(from, count, i, rounds) + item.get_group_range(1);
      if (item.get_group(0) == i % item.get_group_range(0)) to[i] = value - count / group;
    }));
  case tall: case deep: { // The grid is longest along y or z, which then has the spare blocks.
    const sycl::range<3> groups = step.kind == tall ? sycl::range<3>(2, count / group, 1) : sycl::range<3>(count / group, 1, 2);
    return void(queue.parallel_for(sycl::nd_range<3>(groups * sycl::range<3>(1, 1, group), {1, 1, group}), [=](sycl::nd_item<3> item) {
      const unsigned at = item.get_group_linear_id() * group + item.get_local_id(2), i = at / 2;
      const unsigned value = mix(from, count, i, rounds) + item.get_group_range().size();
      if (at % 2) to[i] = value - 2 * count / group;
    }));
  }
  case add: return each([=](unsigned i) { to[i] += mix(from, count, i, rounds); });
  case sum: return each([=](unsigned i) { Atomic(to[i / 8]) += mix(from, count, i, rounds); });
  case store_through_table: return each([=](unsigned i) { table[step.to][i] = mix(from, count, i, rounds); });
  case load_through_table: return each([=](unsigned i) { to[i] = mix(table[step.from], count, i, rounds); });
  case from_end: return each([=](unsigned i) { to[i] = mix(end - count, count, i, rounds); });
  case fill: return void(queue.fill(to, rounds, count));
  case copy: return void(queue.copy(from, to, count));
  case reverse:
    return void(queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<unsigned> tile(group, handler);
      handler.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> item) {
        const unsigned i = item.get_global_id(0);
        tile[i % group] = mix(from, count, i, rounds);
        sycl::group_barrier(item.get_group());
        to[i] = tile[group - 1 - i % group] + from[i];
      });
    }));
  default: return each([=](unsigned i) { to[i] = mix(from, count, i, rounds); });
  }
}

void model(const unsigned *from, unsigned *to, unsigned count, Step step) {
  for (unsigned i = 0; i < count && step.kind != nothing; ++i) {
    const unsigned value = mix(from, count, step.kind == reverse ? i ^ (group - 1) : i, step.rounds);
    if (step.kind == add || step.kind == sum) to[step.kind == sum ? i / 8 : i] += value;
    else to[i] = step.kind == fill ? step.rounds : step.kind == copy ? from[i] : step.kind == reverse ? value + from[i] : value;
  }
}

// With `is_carved`, the last two arrays are halves of one allocation.
void run(unsigned count, bool is_carved) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::mt19937 random(count);
  std::vector<std::vector<unsigned>> expected(arrays, std::vector<unsigned>(count));
  unsigned *all[arrays], **table = sycl::malloc_device<unsigned *>(arrays, queue);
  for (unsigned at = 0; at < arrays; ++at) {
    const bool is_half = is_carved && at + 1 == arrays;
    all[at] = is_half ? all[at - 1] + count : sycl::malloc_device<unsigned>(is_carved ? 2 * count : count, queue);
    for (unsigned &value : expected[at]) value = random();
    queue.copy(expected[at].data(), all[at], count);
  }
  queue.copy(all, table, arrays).wait();
  for (int series = queue.get_device().is_gpu() ? 150 : 2; series > 0; --series) {
    std::vector<Step> steps(12);
    for (Step &step : steps) {
      const unsigned kind = random() % (2 * kinds), from = random() % arrays, to = (from + 1 + random() % (arrays - 1)) % arrays;
      submit(queue, all, table, count, step = {kind, from, to, random() % 2 ? 1u : 4000u});
    }
    for (const Step &step : steps) model(expected[step.from].data(), expected[step.to].data(), count, step);
    std::vector<unsigned> found(count);
    for (unsigned at = 0; at < arrays; ++at) {
      queue.copy(all[at], found.data(), count).wait_and_throw();
      CHECK(found == expected[at]);
    }
  }
  for (unsigned at = 0; at < arrays - is_carved; ++at) sycl::free(all[at], queue);
  sycl::free(table, queue);
}

// An early launch also sees what the host or another queue has written since the same kernel last read it.
void outside_writers(sycl::usm::alloc kind) {
  sycl::queue queue{sycl::property::queue::in_order{}}, other{queue.get_context(), queue.get_device()};
  constexpr unsigned count = 4096;
  unsigned *const all[] = {sycl::malloc<unsigned>(count, queue, kind), sycl::malloc_host<unsigned>(count, queue)};
  unsigned *const from = all[0];
  for (unsigned round = 0; round < 200; ++round) {
    const std::vector<unsigned> values(count, round);
    if (kind != sycl::usm::alloc::device) std::copy(values.begin(), values.end(), from);
    else if (round % 2) other.copy(values.data(), from, count).wait();
    else other.parallel_for(sycl::range(count), [=](sycl::id<1> i) { from[i] = round; }).wait();
    submit(queue, all, nullptr, count, {round % 4 < 2 ? map : reverse, 0, 1, 1});
    std::vector<unsigned> expected(count);
    model(values.data(), expected.data(), count, {round % 4 < 2 ? map : reverse, 0, 1, 1});
    queue.wait_and_throw();
    CHECK(std::equal(expected.begin(), expected.end(), all[1]));
  }
  for (unsigned *array : all) sycl::free(array, queue);
}

int main() {
  for (const auto kind : {sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared}) outside_writers(kind);
  for (const unsigned count : {group, 1u << 14, 1u << 16})
    for (const bool is_carved : {false, true}) run(count, is_carved);
}
