// A copy out of ordinary memory sees what an earlier command wrote there, though that command had not run when the copy
// was submitted.
// flags: -O2
#include "../check.hpp"
#include <sycl/sycl.hpp>
#include <vector>

void check(sycl::queue q, size_t count) {
  int *pinned = sycl::malloc_host<int>(count, q), *device = sycl::malloc_device<int>(count, q);
  std::vector<int> middle(count), copied(count), found(count);
  // On a GPU, the kernel is still running when the copies are submitted.
  const unsigned passes = q.get_device().is_gpu() ? 1 << 20 : 1;
  const auto slow = q.parallel_for(count, [=](size_t i) {
    unsigned x = i;
    for (unsigned pass = 0; pass < (i == 0 ? passes : 1); ++pass) x = x * x + pass;
    device[i] = x, pinned[i] = 7;
  });
  const auto written = q.copy(pinned, middle.data(), count, slow);
  const auto uploaded = q.copy(middle.data(), device, count, written);
  q.copy(middle.data(), copied.data(), count, written);
  q.copy(device, found.data(), count, uploaded);
  q.wait();
  CHECK(found == std::vector<int>(count, 7) && copied == found);

  if (q.get_device().has(sycl::aspect::usm_system_allocations)) {
    const auto changed = q.parallel_for(count, [middle = middle.data()](size_t i) { middle[i] = 8; });
    q.copy(device, found.data(), count, q.copy(middle.data(), device, count, changed)).wait();
    CHECK(found == std::vector<int>(count, 8));
  }
  sycl::free(pinned, q), sycl::free(device, q);
}

int main() {
  for (size_t count : {1, 1000, 100000}) {
    check(sycl::queue(), count);
    check(sycl::queue(sycl::property::queue::in_order()), count);
  }
}
