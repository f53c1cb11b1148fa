// What is clean as written stays clean, though its preprocessed text would not be.
// modes: 2020
// flags: -Wall -Wextra -Wshadow -Wpedantic -Werror
// kernel K: max_concurrency(4)
#include <sycl/sycl.hpp>
#define SAME(a, b) ((a) == (b))
#define FACTOR 2
void launch(sycl::queue &q, int *v) {
  constexpr int only_in_attribute = 4;
  q.single_task<class K>([=]() [[intel::max_concurrency(only_in_attribute)]] {
#pragma unroll FACTOR
    for (int i = 0; i < 8; ++i)
      if (SAME(v[i], 1)) v[i] = SAME(i, i);
  });
}
