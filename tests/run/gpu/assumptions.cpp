// A GPU kernel's faster code assumes things of its arguments. Launches that break them must get the same results.
#include "../check.hpp"

#include <sycl/sycl.hpp>

sycl::queue queue{sycl::property::queue::in_order{}};
constexpr int n = 1024;
constexpr sycl::specialization_id<short> factor(-3);

int *counting(int *values) {
  for (int i = 0; i < n; ++i) values[i] = i;
  return values;
}

// Each sum depends on the one before if `to` and `from` overlap.
void aliases(int *a, int *b) {
  const auto accumulate = [](int *to, const int *from, int count) {
    queue
        .single_task([=] {
          for (int i = 0; i < count; ++i) to[-1 - i] = from[n - 1 - i] + from[n - 1];
        })
        .wait();
  };
  // A pointer to the end of an allocation belongs to that one, whatever lies behind it.
  accumulate(counting(b) + n, counting(a), 8);
  CHECK(b[n - 1] == 2 * (n - 1) && b[n - 2] == 2 * n - 3);
  accumulate(a + n, counting(a), 8);
  CHECK(a[n - 1] == 2 * (n - 1) && a[n - 2] == 3 * n - 4);
}

// The same in a reduction, whose unrolled loop would like to load before it stores.
void aliases_in_a_reduction() {
  constexpr int count = 7'000'003;
  int *a = sycl::malloc_device<int>(count, queue), *b = sycl::malloc_device<int>(count, queue);
  int *sum = sycl::malloc_shared<int>(1, queue);
  for (const int *from : {a, b}) {
    queue.fill(a, 1, count);
    queue.fill(b, 1, count).wait();
    *sum = 0;
    queue.parallel_for(sycl::range<1>(count), sycl::reduction(sum, sycl::plus<>()), [=](sycl::id<1> i, auto &total) {
      a[i] = 2;
      total += from[i];
    });
    queue.wait();
    CHECK(*sum == (from == a ? 2 : 1) * count);
  }
  // The result has been kept on the host, and is still right when atomic operations bring it back.
  queue.parallel_for(sycl::range<1>(count), [=](sycl::id<1>) {
    --sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*sum);
  });
  queue.wait();
  CHECK(*sum == 0);
  for (int *memory : {a, b, sum}) sycl::free(memory, queue);
}

// A loop of constant length, unrolled with a remainder, whose sum may be stored in the array that it reads.
void aliases_in_a_long_loop(int *a, int *b) {
  for (int *sum : {b, a + 500}) {
    const int *from = counting(a);
    queue
        .single_task([=] {
          int total = 0;
          for (int i = 0; i < 1001; ++i) *sum = total += from[i];
        })
        .wait();
    CHECK(*sum == 500 * 1001 + (sum == b ? 0 : 250 * 499 - 500));
  }
}

void alignment(int *a, int *b) {
  struct four {
    int x, y, z, w;
  };
  for (int shift = 0; shift < 4; ++shift) {
    const four *in = reinterpret_cast<four *>(counting(a) + shift);
    queue.parallel_for(sycl::range<1>(100), [=](sycl::id<1> i) { b[i] = in[i].x + in[i].y + in[i].z * in[i].w; })
        .wait();
    const int x = 4 * 99 + shift;
    CHECK(b[99] == 2 * x + 1 + (x + 2) * (x + 3));
  }
}

void wide_integers(int *a, int *b) {
  const int *middle = counting(a) + n / 2;
  for (const std::ptrdiff_t shift : {5, -5})
    for (const std::uint64_t divisor : {7ull, 1ull << 31, (1ull << 32) + 7}) {
      queue.parallel_for(sycl::range<1>(100), [=](sycl::id<1> i) { b[i] = middle[shift + i[0] % divisor]; }).wait();
      CHECK(b[99] == n / 2 + shift + int(99 % divisor));
    }
}

// More layouts and constants than the runtime compiles versions for, each used twice.
void folding(int *out) {
  for (int round = 0; round < 24; ++round) {
    const int width = 3 + round % 12, scale = round % 3 ? -100 * (round % 12) : -3;
    queue
        .submit([&](sycl::handler &handler) {
          if (round % 3) handler.set_specialization_constant<factor>(short(scale));
          const sycl::range<2> group(4, width);
          const sycl::local_accessor<int, 2> first(group, handler), second(group, handler);
          handler.parallel_for(
              sycl::nd_range<2>(group, group), [=](sycl::nd_item<2> item, sycl::kernel_handler constants) {
                const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
                first[y][x] = item.get_local_linear_id();
                second[y][x] = constants.get_specialization_constant<factor>();
                sycl::group_barrier(item.get_group());
                out[item.get_local_linear_id()] = first[3 - y][item.get_local_range(1) - 1 - x] * second[3 - y][x];
              });
        })
        .wait();
    for (int i = 0; i < 4 * width; ++i) CHECK(out[i] == (4 * width - 1 - i) * scale);
  }
}

int main() {
  int *a = sycl::malloc_shared<int>(n, queue), *b = sycl::malloc_shared<int>(n, queue);
  aliases(a, b);
  aliases_in_a_reduction();
  aliases_in_a_long_loop(a, b);
  alignment(a, b);
  wide_integers(a, b);
  folding(a);
  sycl::free(a, queue);
  sycl::free(b, queue);
}
