// What waits for what: submitting never blocks on the host, and independent work overlaps.
#include "../check.hpp"
#include <future>
#include <sycl/sycl.hpp>

using status = sycl::info::event_command_status;
status status_of(const sycl::event &event) { return event.get_info<sycl::info::event::command_execution_status>(); }

sycl::event increment(sycl::queue &queue, sycl::buffer<int> &buffer) {
  return queue.submit([&](sycl::handler &group) {
    sycl::accessor cells(buffer, group);
    group.parallel_for(buffer.get_range(), [=](sycl::id<1> i) { ++cells[i]; });
  });
}

template <class Task> sycl::event on_host(sycl::queue &queue, Task task) {
  return queue.submit([&](sycl::handler &group) { group.host_task(task); });
}

int main() {
  CHECK(sycl::event() != sycl::event() && status_of(sycl::event()) == status::complete);
  sycl::queue queue;
  std::vector<int> data(64);
  {
    sycl::buffer whole(data);
    sycl::buffer<int> low(whole, 0, 32), high(whole, 32, 32);
    sycl::event held;
    {
      // More commands than the backlog's limit queue up behind a host accessor, while the other half stays free.
      sycl::host_accessor cells(low);
      for (int i = 0; i < 6000; ++i) held = increment(queue, low);
      increment(queue, high).wait();
      CHECK(status_of(held) == status::submitted && cells[0] == 0);
      cells[0] = 10;
    }
    held.wait();
    CHECK(status_of(held) == status::complete);

    // A thread does not wait for its own host accessor, and commands wait for both.
    std::optional<sycl::host_accessor<int>> outer(std::in_place, high);
    {
      sycl::host_accessor{high}[1] = 5;
    }
    CHECK(status_of(increment(queue, high)) == status::submitted);
    (*outer)[2] = 7;
  }
  CHECK(data[0] == 6010 && data[1] == 6000 && data[32] == 2 && data[33] == 6 && data[34] == 8);

  // Two host tasks that need each other both finish, and a kernel passes them.
  std::promise<void> first, second;
  sycl::event blocked = on_host(queue, [&] { first.get_future().wait(), second.set_value(); });
  sycl::event follower = queue.single_task(blocked, [] {});
  CHECK(follower.get_wait_list() == std::vector{blocked});
  queue.single_task([] {}).wait();
  sycl::event barrier = queue.ext_oneapi_submit_barrier();
  CHECK(status_of(follower) == status::submitted && status_of(barrier) == status::submitted);
  sycl::queue other;
  on_host(other, [&] { first.set_value(), second.get_future().wait(); }).wait();
  barrier.wait();
  CHECK(status_of(follower) == status::complete);

  // A host task's captures are gone when it is complete, even if one is the last copy of a buffer.
  auto token = std::make_shared<int>();
  queue.submit([&](sycl::handler &group) {
    sycl::buffer<int> own(1);
    sycl::accessor cell(own, group, sycl::write_only_host_task);
    group.host_task([token, own, cell] { cell[0] = 1; });
  });
  queue.wait();
  CHECK(token.use_count() == 1);

  // Memory that is freed too early outlasts the commands that use it.
  sycl::queue ordered(sycl::property::queue::in_order{});
  int *early = sycl::malloc_device<int>(1 << 24, ordered), *result = sycl::malloc_host<int>(1, ordered);
  ordered.fill(early, 3, 1 << 24);
  ordered.copy(early + 12345, result, 1);
  sycl::free(early, ordered);
  ordered.wait_and_throw();
  CHECK(*result == 3);
  sycl::free(result, ordered);

  using namespace sycl::info::event_profiling;
  CHECK_THROWS(sycl::errc::invalid, follower.get_profiling_info<command_end>());
  sycl::queue timed({sycl::property::queue::enable_profiling(), sycl::property::queue::in_order()});
  sycl::buffer<int> large(1 << 20);
  for (sycl::event event : {increment(timed, large), on_host(timed, [] {}), increment(timed, large)}) {
    const auto start = event.get_profiling_info<command_start>();
    CHECK(event.get_profiling_info<command_submit>() <= start && start < event.get_profiling_info<command_end>());
  }
}
