// Synchronous and asynchronous errors.
// flags: -Wno-unsupported-sub-group-size
// on OpenCL: always
#include "../check.hpp"
#include <sycl/sycl.hpp>

#include <utility>

using namespace sycl;

int main() {
  std::vector<std::string> heard;
  const auto listen = [&](exception_list errors) {
    for (const auto &error : errors) try {
        std::rethrow_exception(error);
      } catch (const std::exception &thrown) {
        heard.push_back(thrown.what());
      }
  };
  const auto throwing = [](const char *what) {
    return [=](handler &h) { h.host_task([=] { throw std::range_error(what); }); };
  };
  queue q(listen, property::queue::in_order());
  q.submit(throwing("one"));
  event last = q.submit(throwing("two"));
  q.wait();
  CHECK(heard.empty());
  last.wait_and_throw();
  q.wait_and_throw();
  queue(context(listen), device()).submit(throwing("three")).wait_and_throw();
  CHECK(heard == std::vector<std::string>{"one", "two", "three"});

  // An event also reports the errors of the queues that it depends on, whether or not their commands were complete.
  for (bool is_complete : {false, true}) {
    event failing = queue(listen).submit(throwing("far"));
    if (is_complete) failing.wait();
    event between = queue(listen).single_task(std::exchange(failing, {}), [] {});
    q.single_task(std::exchange(between, {}), [] {}).wait_and_throw();
    CHECK(heard.size() == 4 && heard.back() == "far");
    heard.pop_back();
  }

  const device dev = q.get_device();
  const std::size_t most = dev.get_info<info::device::max_work_group_size>();
  const auto idle = [](nd_item<1>) {};
  CHECK_THROWS(errc::nd_range, q.parallel_for(nd_range<1>(10, 4), idle));
  CHECK_THROWS(errc::nd_range, q.parallel_for(nd_range<1>(2 * most, 2 * most), idle));
  CHECK_THROWS(errc::memory_allocation, q.submit([&](handler &h) {
    local_accessor<char> tile(dev.get_info<info::device::local_mem_size>() + 1, h);
    h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) { tile[0] = 1; });
  }));
  // Only the local accessors that the kernel takes count.
  buffer<int> seen(1);
  q.submit([&](handler &h) {
    local_accessor<char> unused(dev.get_info<info::device::local_mem_size>() + 1, h);
    local_accessor<int> first(100, h), second(100, h), same = first;
    accessor out(seen, h);
    h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) {
      for (int i = 0; i < 100; ++i) first[i] = 4, second[i] = 2;
      out[0] = 10 * same[0] + second[99];
    });
  });
  CHECK(host_accessor(seen)[0] == 42);
  CHECK_THROWS(errc::invalid, q.submit([&](handler &h) {
    h.host_task([] { CHECK(false); });
    h.host_task([] { CHECK(false); });
  }));
  CHECK_THROWS(errc::invalid, q.memset(nullptr, 0, 1));
  CHECK_THROWS(errc::runtime, queue{accelerator_selector_v});
  CHECK_THROWS(errc::runtime, device(aspect_selector(aspect::custom)));
  CHECK_THROWS(errc::invalid, q.get_property<property::queue::enable_profiling>());

  const auto fixed = [](nd_item<2>) [[sycl::reqd_work_group_size(2, 4)]] {};
  q.parallel_for(nd_range<2>({4, 4}, {2, 4}), fixed);
  CHECK_THROWS(errc::nd_range, q.parallel_for(nd_range<2>({4, 4}, {4, 2}), fixed));
  CHECK_THROWS(errc::kernel_not_supported, q.single_task([]() [[sycl::device_has(aspect::custom)]] {}));
  CHECK_THROWS(errc::kernel_not_supported,
               q.parallel_for(nd_range<1>(3, 3), [](nd_item<1>) [[sycl::reqd_sub_group_size(3)]] {}));

  CHECK(!malloc_device(std::size_t(1) << 60, q) && !malloc_shared<double>(std::size_t(-1) / 4, q));
  CHECK(!aligned_alloc_host(3, 8, q));
  int local;
  CHECK_THROWS(errc::invalid, free(&local, q));
  q.wait_and_throw();
  CHECK(heard.size() == 3);

  // A fault comes last, since a GPU does nothing after one. With no handler, the wait throws it.
  queue unhandled;
  std::optional<int> nothing;
  int *out = malloc_device<int>(1, q);
  unhandled.single_task([=] { *out = nothing.value(); });
  CHECK_THROWS(errc::kernel, unhandled.wait());
  free(out, q);
}
