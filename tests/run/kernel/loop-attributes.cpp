// Loop attributes change no result. In particular, `ivdep` leaves alone each dependence that it does not speak of.
// flags: -O2
// on OpenCL: always
#include "shared.hpp"
#include <vector>

constexpr int size = 203;

// Runs `work` as a task and in each work-item of a range, each time on cells of its own, and compares with the host.
// `one` is 1, which the compiler cannot know.
template <class Work> void compare(sycl::queue &q, Work work) {
  constexpr int items = 20, cells = 2 * size;
  shared<unsigned> data(q, (items + 1) * cells);
  shared<int> order(q, size);
  std::vector<unsigned> expected((items + 1) * cells);
  for (int i = 0; i < size; ++i) order[i] = i * 5 % size;
  for (unsigned i = 0; i < expected.size(); ++i) data[i] = expected[i] = i * 7 % 31;
  unsigned *a = data.get();
  const int *at = order.get();
  int one = order[1] - 4;
  q.single_task([=] { work(a + items * cells, at, size * one, one); }).wait();
  q.parallel_for(items, [=](std::size_t i) { work(a + i * cells, at, size * one - int(i), one); }).wait();
  for (int i = 0; i <= items; ++i) work(&expected[i * cells], at, i == items ? size : size - i, one);
  for (unsigned i = 0; i < expected.size(); ++i) CHECK(data[i] == expected[i]);
}
#define COMPARE(...) compare(q, [](unsigned *a, const int *at, int n, int one) { __VA_ARGS__ })

template <int Count> void prefix_sums(unsigned *a, int n) {
  [[clang::loop_unroll(Count)]] for (int i = 1; i < n; ++i) a[i] += a[i - 1];
}

void across_barriers(sycl::queue &q) {
  constexpr int group = 32, rounds = 7;
  shared<int> out(q, group * rounds);
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> tile(group * rounds, h);
     h.parallel_for(sycl::nd_range<1>(group, group), [=, to = out.get()](sycl::nd_item<1> item) {
       int id = item.get_local_id(0), count = item.get_local_range(0) - group + rounds;
       [[intel::ivdep, clang::loop_unroll(2)]] for (int round = 0; round < count; ++round) {
         tile[round * group + id] = id * round;
         item.barrier();
         to[round * group + id] = tile[round * group + (id + 1) % group];
       }
     });
   }).wait();
  for (int i = 0; i < group * rounds; ++i) CHECK(out[i] == (i + 1) % group * (i / group));
}

int main() {
  sycl::queue q;
  COMPARE(prefix_sums<1>(a, n); prefix_sums<3>(a, n); prefix_sums<8>(a, n);
          [[clang::loop_unroll]] for (int i = 0; i < 40; ++i) a[i + one] ^= a[i];
          [[clang::loop_unroll(4)]] while (--n) { if (a[n] % 3) continue; a[n - 1] += n; });

  // The promise holds. The order within an iteration still counts, as does a sum.
  COMPARE(unsigned sum = 0;
          [[intel::ivdep]] for (int i = 0; i < n; ++i) { a[at[i]] += i; sum += a[at[i] * one]; }
          [[intel::ivdep]] for (int i = 0; i < n; ++i) a[i + size * one] = a[i] * 3 + sum;);
  // Scalars in memory, and an array of the loop's body.
  COMPARE([[intel::ivdep]] for (int i = 0; i < n; ++i) { a[size] += a[i]; a[i] = a[size * one]; });
  COMPARE([[intel::ivdep]] for (int i = 0; i < n; ++i) {
    unsigned own[4];
    own[i & 3] = a[i], own[(i + 1) & 3] = i;
    a[i] = own[(i * one) & 3] * 3;
  });
  // A promise about near iterations, or about another array.
  COMPARE([[intel::ivdep(2)]] for (int i = 0; i < n; ++i) a[i + 2 * one] += a[i];
          [[intel::ivdep(at)]] for (int i = 0; i < n; ++i) a[i + one] += a[i] + at[i];);
  // A promise about one loop of a nest, also where the inner one turns out to run once.
  COMPARE([[intel::ivdep]] for (int row = 0; row < 2; ++row)
            for (int i = 1; i < n; ++i) a[row * size + i] += a[row * size + i - one];
          for (int i = 1; i < n; ++i)
            [[intel::ivdep]] for (int row = 0; row < 2; ++row) a[row * size + i] ^= a[row * size + i - one];);
  COMPARE(int i = 0; bool again = false;
          top: if (i >= n) return;
          [[intel::ivdep]] do a[i + one] += a[i], ++i; while (again);
          goto top;);
  COMPARE(int i = 0;
          top: if (i >= n) return;
          [[intel::ivdep]] do a[i + one] += a[i], ++i; while (one && false);
          goto top;);
  across_barriers(q);
}
