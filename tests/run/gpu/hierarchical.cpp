// Hierarchical kernels, whose loops a GPU shares among threads, and the loops that it must leave to one.
#include "../check.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <sycl/sycl.hpp>

using sycl::range;
using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
constexpr int groups = 300, size = 128, count = groups * size;
sycl::queue queue{sycl::property::queue::in_order{}};
int *const input = sycl::malloc_shared<int>(count, queue), *const output = sycl::malloc_shared<int>(count, queue);

// Runs a kernel on the two arrays, and compares the first values of the output with `expected` of their index.
template <int Dimensions, class Kernel, class Expected>
void check(range<Dimensions> how_many, range<Dimensions> each, int checked, Kernel kernel, Expected expected) {
  std::fill_n(output, count, 0);
  queue.submit([&](sycl::handler &handler) {
    handler.parallel_for_work_group(how_many, each,
                                    [=, in = input, out = output](sycl::group<Dimensions> g) { kernel(g, in, out); });
  });
  queue.wait_and_throw();
  for (int i = 0; i < checked; ++i) CHECK(output[i] == expected(i));
}

template <class Kernel, class Expected> void check(int checked, Kernel kernel, Expected expected) {
  check(range{groups}, range{size}, checked, kernel, expected);
}

int group_sum(int group) { return std::accumulate(input + group * size, input + (group + 1) * size, 0); }

void tree_in_a_group_variable() {
  const auto kernel = [](sycl::group<1> g, const int *in, int *out) {
    int tile[size];
    g.parallel_for_work_item([&](sycl::h_item<1> it) { tile[it.get_local_id(0)] = in[it.get_global_id(0)]; });
    for (std::size_t half = size / 2; half > 0; half /= 2)
      g.parallel_for_work_item([&](sycl::h_item<1> it) {
        if (const std::size_t i = it.get_local_id(0); i < half) tile[i] += tile[i + half];
      });
    out[g.get_group_id(0)] += tile[0];
  };
  check(groups, kernel, group_sum);
}

void group_code_has_its_effects_once() {
  const auto kernel = [](sycl::group<1> g, const int *, int *out) {
    int *own = out + g.get_group_id(0) * size;
    for (int round = 0; round < 3; ++round) {
      const int ticket = counter(own[0]).fetch_add(1);
      own[1] += own[0];
      g.parallel_for_work_item([&](sycl::h_item<1> it) {
        if (it.get_local_id(0) > 1) own[it.get_local_id(0)] += 10 * ticket + own[1];
      });
    }
  };
  check(count, kernel, [](int i) { return i % size == 0 ? 3 : i % size == 1 ? 6 : 30 + 1 + 3 + 6; });
}

void group_code_reads_before_the_items_overwrite() {
  const auto kernel = [](sycl::group<1> g, const int *in, int *out) {
    int *own = out + g.get_group_id(0) * size;
    own[0] = in[g.get_group_id(0)];
    for (int round = 0; round < 50; ++round) {
      const int last = own[0];
      g.parallel_for_work_item([&](sycl::h_item<1> it) { own[it.get_local_id(0)] = last + 1; });
    }
  };
  check(count, kernel, [](int i) { return input[i / size] + 50; });
}

void private_arrays_and_private_memory() {
  const auto kernel = [](sycl::group<1> g, const int *in, int *out) {
    struct seven {
      int value = 7;
    };
    sycl::private_memory<seven> kept(g);
    g.parallel_for_work_item([&](sycl::h_item<1> it) {
      const int own = in[it.get_global_id(0)];
      int multiples[16];
      for (int k = 0; k < 16; ++k) multiples[(k + own) % 16] = k * own;
      kept(it).value += multiples[(3 * own + 3) % 16];
    });
    g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = kept(it).value; });
  };
  check(count, kernel, [](int i) { return 7 + (2 * input[i] + 3) % 16 * input[i]; });
}

void logical_ranges_of_three_dimensions() {
  const auto kernel = [](sycl::group<3> g, const int *, int *out) {
    int *own = out + g.get_group_linear_id() * 5 * 3 * 7;
    g.parallel_for_work_item(range{5, 3, 7}, [&](sycl::h_item<3> it) {
      own[it.get_logical_local().get_linear_id()] += 1 + it.get_physical_local().get_linear_id();
    });
  };
  check(range{2, 3, 2}, range{2, 4, 3}, 12 * 105, kernel,
        [](int i) { return 1 + (i % 105 / 21 % 2 * 4 + i % 21 / 7) * 3 + i % 7 % 3; });
}

void one_item_sets_a_group_variable() {
  const auto kernel = [](sycl::group<1> g, const int *in, int *out) {
    int chosen;
    g.parallel_for_work_item([&](sycl::h_item<1> it) {
      if (it.get_local_id(0) == 77) chosen = in[it.get_global_id(0)];
    });
    g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = chosen; });
  };
  check(count, kernel, [](int i) { return input[i / size * size + 77]; });
}

void captured_arrays_and_early_returns() {
  std::array<int, 40> table;
  std::iota(table.begin(), table.end(), 100);
  const auto kernel = [=](sycl::group<1> g, const int *in, int *out) {
    if (g.get_group_id(0) % 3 == 0) return;
    g.parallel_for_work_item([&](sycl::h_item<1> it) {
      if (it.get_local_id(0) % 2) return;
      out[it.get_global_id(0)] = table[in[it.get_global_id(0)] % 40];
    });
  };
  check(count, kernel, [](int i) { return i / size % 3 == 0 || i % 2 ? 0 : 100 + input[i] % 40; });
}

void copies_to_a_local_accessor() {
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<int> tile(size, handler);
    handler.parallel_for_work_group(range{groups}, range{size}, [=, in = input, out = output](sycl::group<1> g) {
      constexpr auto yes = sycl::access::decorated::yes;
      const auto from = sycl::address_space_cast<sycl::access::address_space::global_space, yes>(in + g[0] * size);
      g.wait_for(g.async_work_group_copy(tile.get_multi_ptr<yes>(), from, size));
      g.parallel_for_work_item(
          [&](sycl::h_item<1> it) { out[it.get_global_id(0)] = tile[size - 1 - it.get_local_id(0)]; });
    });
  });
  queue.wait_and_throw();
  for (int i = 0; i < count; ++i) CHECK(output[i] == input[i ^ (size - 1)]);
}

int main() {
  for (int i = 0; i < count; ++i) input[i] = i * 7919 % 1009;
  tree_in_a_group_variable();
  group_code_has_its_effects_once();
  group_code_reads_before_the_items_overwrite();
  private_arrays_and_private_memory();
  logical_ranges_of_three_dimensions();
  one_item_sets_a_group_variable();
  captured_arrays_and_early_returns();
  copies_to_a_local_accessor();
  sycl::free(input, queue);
  sycl::free(output, queue);
}
