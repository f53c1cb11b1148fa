// Each short launch sees all that came before it, though a GPU may start it early, and so does each short download.
#include "../check.hpp"

#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

// Every step reads what a distant work-item wrote in the step before, with a copy or a fill in between now and then.
void launches(std::size_t count) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  unsigned *from = sycl::malloc_device<unsigned>(count, queue), *to = sycl::malloc_device<unsigned>(count, queue);
  const unsigned steps = queue.get_device().is_gpu() ? 3000 : 120;
  queue.fill(from, 0u, count);
  for (unsigned step = 0; step < steps; ++step, std::swap(from, to)) {
    if (step % 50 == 20) queue.fill(to, ~0u, count);
    if (step % 50 == 40) queue.copy(from, to, count), std::swap(from, to);
    queue.parallel_for(sycl::range(count), [=](std::size_t i) { to[i] = from[count - 1 - i] == step ? step + 1 : ~0u; });
  }
  std::vector<unsigned> values(count);
  queue.copy(from, values.data(), count).wait_and_throw();
  CHECK(values == std::vector<unsigned>(count, steps));
  sycl::free(from, queue), sycl::free(to, queue);
}

void downloads(int seed) {
  sycl::queue queue;
  for (const std::size_t count : {1, 3, 8, 129, 1024, 1025, 65'536, 65'537}) {
    std::vector<unsigned char> around(count + 2, 0xee);
    sycl::buffer<unsigned char> bytes(around.data() + 1, count);
    for (int round = 0; round < 20; ++round) {
      queue.submit([&](sycl::handler &group) {
        const sycl::accessor out(bytes, group, sycl::write_only);
        group.parallel_for(sycl::range(count), [=](std::size_t i) { out[i] = (seed + round + i) % 199; });
      });
      if (round % 2) queue.wait_and_throw();
      const sycl::host_accessor seen(bytes, sycl::read_only);
      for (std::size_t i = 0; i < count; ++i) CHECK(seen[i] == (seed + round + i) % 199);
    }
    CHECK(around.front() == 0xee && around.back() == 0xee);
  }
}

int main() {
  for (const std::size_t count : {2, 1000, 300'001}) launches(count);
  std::thread other(downloads, 50);
  downloads(0);
  other.join();
}
