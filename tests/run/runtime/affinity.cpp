// The CPU device has all of the process's cores, although the thread that first uses it is pinned to one.
#include "../check.hpp"
#include <filesystem>
#include <sched.h>
#include <sycl/sycl.hpp>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

cpu_set_t mask_of(pid_t thread) {
  cpu_set_t mask;
  CHECK(sched_getaffinity(thread, sizeof mask, &mask) == 0);
  return mask;
}

int units() { return sycl::device().get_info<sycl::info::device::max_compute_units>(); }

int main() {
  setenv("ONEAPI_DEVICE_SELECTOR", "*:cpu", 1);
  // A child tells how many there are without pinning, since a quota may allow fewer than the mask.
  int status;
  if (!fork()) _exit(units() % 256);
  CHECK(wait(&status) > 0);

  const cpu_set_t all = mask_of(0);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(units() % 256 == WEXITSTATUS(status));

  sycl::queue q;
  std::vector<float, sycl::usm_allocator<float, sycl::usm::alloc::host>> data(1 << 22, q);
  q.parallel_for(data.size(), q.fill(data.data(), -1.f, data.size()), [out = data.data()](std::size_t i) { out[i] = i; }).wait();
  q.submit([&](sycl::handler &h) {
     h.host_task([&] {
       const cpu_set_t own = mask_of(0);
       CHECK(CPU_EQUAL(&own, &all));
     });
   }).wait();

  // Each thread of the runtime widens its mask when it starts.
  const auto unpinned = [&] {
    int count = 0;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
      cpu_set_t mask;
      count += sched_getaffinity(std::stoi(task.path().filename()), sizeof mask, &mask) == 0 && CPU_EQUAL(&mask, &all);
    }
    return count;
  };
  for (alarm(60); unpinned() < units();) std::this_thread::yield();
  const cpu_set_t own = mask_of(0);
  CHECK(CPU_EQUAL(&own, &one) && data.back() == data.size() - 1);
}
