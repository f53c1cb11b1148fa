// One of each thing that a trace shows. The argument says how the program ends.
#include <sycl/sycl.hpp>
#include <csignal>
#include <cstdio>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
namespace ex = sycl::ext::oneapi::experimental;

template <char> struct Café;
struct Last {
  sycl::queue q;
  // PoCL cannot compile once the exit has begun, so the kernel has run before.
  void launch() { q.single_task<class FirstAndLast>([] {}); }
  ~Last() { launch(); }
};

int main(int, char **arguments) {
  const std::string ending = arguments[1];
  // This one is destroyed after the runtime's own exit handler has run, since its queue comes later.
  const sycl::device device;
  static std::optional<Last> last;
  sycl::queue q{device, sycl::property::queue::in_order{}};
  last.emplace().q = q, last->launch();

  std::vector<int> host(1024, 1);
  int *usm = sycl::malloc_device<int>(1024, q);
  {
    sycl::buffer buffer{host};
    for (int i = 0; i < 3; ++i) {
      q.submit([&](sycl::handler &h) {
        sycl::accessor a{buffer, h};
        h.parallel_for<class Twice>(1024, [=](sycl::id<1> i) { a[i] *= 2; });
      });
      if (i == 1) std::printf("%d ", sycl::host_accessor{buffer, sycl::read_only}[5]);
    }
  }
  q.fill(usm, 7, 1024);
  q.parallel_for<Café<'"'>>(sycl::nd_range<2>({8, 128}, {2, 32}), [=](sycl::nd_item<2> it) { ++usm[it.get_global_linear_id()]; });
  q.parallel_for<class Lonely>(sycl::nd_range<1>(64, 1), [=](sycl::nd_item<1> it) { ++usm[it.get_group(0)]; });
  q.copy(usm, host.data(), 512).wait();
  ex::command_graph graph(q);
  graph.begin_recording(q);
  for (int i = 0; i < 2; ++i) q.single_task<class InGraph>([=] { ++*usm; });
  graph.end_recording();
  ex::execute_graph(q, graph.finalize());
  q.submit([&](sycl::handler &h) { h.host_task([=] { sycl::queue{device}.wait(); }); });
  q.wait();
  std::printf("%d %d\n", host[100], host[1000]);
  std::fflush(stdout);

  if (chdir("/") != 0) return 1;
  if (ending == "killed") std::raise(SIGKILL);
  if (ending == "task") q.submit([&](sycl::handler &h) { h.host_task([] { std::exit(0); }); }), pause();
  for (int child = 0; ending == "fork" && child < 2; ++child) {
    if (fork() == 0) {
      new (&last) std::optional<Last>;
      if (child == 1) sycl::queue{}.single_task<class InChild>([] {});
      std::exit(0);
    }
    wait(nullptr);
  }
  // The next kernel is still held back when the program ends.
  q.submit([&](sycl::handler &h) { h.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }); });
#line 7 "a \"quoted\" é\\name.cpp"
  q.parallel_for(16, [=](sycl::id<1> i) { usm[i] = 0; });
  std::exit(0);
}
