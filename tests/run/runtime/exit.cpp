// A program ends cleanly with work pending, and static objects can use SYCL while they are made and destroyed.
#include "../check.hpp"
#include <sycl/sycl.hpp>
#include <thread>

bool finished = false;

struct user {
  sycl::queue queue;
  int value = 1;
  std::optional<sycl::buffer<int>> buffer{std::in_place, &value, 1};

  user() { triple(); }
  ~user() {
    triple();
    buffer.reset();
    CHECK(value == 27 && finished && !queue.get_device().get_info<sycl::info::device::name>().empty());
  }

  sycl::event triple() {
    return queue.submit([&](sycl::handler &group) {
      sycl::accessor cell(*buffer, group);
      group.single_task([=] { cell[0] *= 3; });
    });
  }
} global;

int main() {
  sycl::event pending = global.triple();
  sycl::queue().submit([&](sycl::handler &group) {
    group.depends_on(pending);
    group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)), finished = true; });
  });
}
