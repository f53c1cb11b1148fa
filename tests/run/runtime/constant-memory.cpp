// A million submissions, with no wait between them, take no more memory than the first few thousand. Under a memory
// checker, which is slow and keeps records of its own, give a smaller count as the argument.
#include "../check.hpp"
#include <malloc.h>
#include <sycl/sycl.hpp>

template <class Submit> void check_bounded(sycl::queue &queue, int count, Submit submit) {
  // The first launch loads the kernel.
  submit();
  queue.wait_and_throw();
  const std::size_t before = mallinfo2().uordblks;
  for (int i = 1; i < count; ++i) {
    submit();
    if (i % 10'000 == 0) CHECK(mallinfo2().uordblks < before + (8 << 20));
  }
  queue.wait_and_throw();
}

int main(int argc, char **argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 250'000;
  sycl::queue ordered(sycl::property::queue::in_order{}), unordered;
  int *total = sycl::malloc_shared<int>(1, ordered);
  *total = 0;
  const auto add = [=] { sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) += 1; };

  check_bounded(ordered, count, [&] { ordered.single_task(add); });
  sycl::event last;
  check_bounded(unordered, count, [&] { last = unordered.single_task(last, add); });

  sycl::buffer<int> counter(1), input(1);
  sycl::host_accessor{counter}[0] = 0;
  sycl::host_accessor{input}[0] = 2;
  check_bounded(unordered, count, [&] {
    unordered.submit([&](sycl::handler &group) {
      sycl::accessor in(input, group, sycl::read_only);
      sycl::accessor out(counter, group);
      group.single_task([=] { out[0] += in[0]; });
    });
  });
  int tasks = 0;
  check_bounded(ordered, count,
                [&] { ordered.submit([&](sycl::handler &group) { group.host_task([&] { ++tasks; }); }); });

  CHECK(*total == 2 * count && tasks == count && sycl::host_accessor(counter)[0] == 2 * count);
  sycl::free(total, ordered);
}
