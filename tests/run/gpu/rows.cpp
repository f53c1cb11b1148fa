// A GPU runs fewer threads at once where each reads a long row of its own. Every work-item still runs once, whether the
// rows are long or short, and whoever chooses the work-groups.
#include "../check.hpp"
#include <sycl/sycl.hpp>
#include <vector>

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const size_t rows = queue.get_device().is_gpu() ? 300 * 1024 : 1024, longest = 40;
  std::vector<unsigned> values(rows * longest), found(rows);
  for (size_t at = 0; at < values.size(); ++at) values[at] = at * 2654435761u >> 9;
  unsigned *a = sycl::malloc_device<unsigned>(values.size(), queue), *sums = sycl::malloc_device<unsigned>(rows, queue);
  queue.copy(values.data(), a, values.size());
  for (const size_t length : {size_t{3}, longest, size_t{33}}) {
    const auto sum = [=](const unsigned *a, size_t row) {
      unsigned sum = 0;
      for (size_t k = 0; k < length; ++k) sum += a[row * length + k] * a[k];
      return sum;
    };
    queue.parallel_for(rows, [=](size_t row) { sums[row] = sum(a, row); });
    for (const size_t group : {32, 128, 256})
      queue.parallel_for(sycl::nd_range<1>(rows, group), [=](sycl::nd_item<1> item) {
        const size_t row = item.get_group(0) * group + item.get_local_id(0);
        sums[row] += sum(a, row);
      });
    queue.copy(sums, found.data(), rows).wait_and_throw();
    for (size_t row = 0; row < rows; ++row) CHECK(found[row] == 4 * sum(values.data(), row));
  }
  sycl::free(a, queue), sycl::free(sums, queue);
}
