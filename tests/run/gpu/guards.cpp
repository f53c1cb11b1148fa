// Divisions, roots and loads that a condition guards give what they give on the host, whichever way each work-item goes.
// flags: -O2 -ffp-contract=off
#include "../check.hpp"
#include <random>
#include <sycl/sycl.hpp>
#include <vector>

constexpr int items = 4096, results = 8;

template <class T> void compute(const T *in, T *out, int i, int count, int stride) {
  const T x = in[i], y = in[items - 1 - i], size = sycl::sqrt(x * x + y * y), shared = y / (x + 9);
  out[0] = y != 0 ? x / y : 7;
  out[1] = x > 0 ? sycl::sqrt(x) + 1 : y < 0 ? sycl::sqrt(-y) : x / 3;
  out[2] = size > 1 ? x / size : x, out[3] = size > 1 ? y / size : y;
  out[4] = x > y ? shared : 0, out[5] = shared;
  T blend = 1, sum = 0;
  for (int k = count, left = int(x), right = int(y); k > 0; --k) {
    blend *= k;
    if (left > 1) blend /= left--;
    if (right > 1) blend /= right--;
  }
  for (int k = i % 500; k < items; k += stride) sum += i % 3 ? in[k] : 1;
  out[6] = blend, out[7] = sum;
}

template <class T> void run(sycl::queue &queue) {
  T *in = sycl::malloc_shared<T>(items, queue), *out = sycl::malloc_shared<T>(items * results, queue);
  std::mt19937 random(1);
  for (int i = 0; i < items; ++i) in[i] = T(int(random() % 25) - 8) / 2;
  for (const auto [count, stride] : {std::pair{0, 1}, {5, 700}, {8, 1300}, {3, 5000}}) {
    queue.parallel_for(items, [=, count = count, stride = stride](size_t i) { compute(in, out + i * results, i, count, stride); }).wait();
    for (int i = 0; i < items; ++i) {
      T expected[results];
      compute(in, expected, i, count, stride);
      CHECK(std::equal(expected, expected + results, out + i * results));
    }
  }
  sycl::free(in, queue), sycl::free(out, queue);
}

int main() {
  sycl::queue queue;
  run<float>(queue);
  if (queue.get_device().has(sycl::aspect::fp64)) run<double>(queue);
}
