// One launch that takes the tuned entry on an NVIDIA GPU, and one for each reason to miss it.
#include <sycl/sycl.hpp>
#include <cstdint>
#include <dlfcn.h>
#include <thread>

struct Four {
  float a, b, c, d;
};

// It reads one array after writing another, so it gains if they are known to be apart.
template <class Name> void shift(sycl::queue &q, float *to, const float *from) {
  q.parallel_for<Name>(64, [=](sycl::id<1> i) { to[i] = from[i], to[i + 64] = from[i + 64]; });
}

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  // The stand-in for the driver starts so quickly that nothing might be compiled in the background.
  if (const auto compiled = reinterpret_cast<int (*)()>(dlsym(driver, "compiled")))
    while (compiled() == 0) std::this_thread::yield();
  float *a = sycl::malloc_device<float>(1000, q), *b = sycl::malloc_device<float>(1000, q);
  shift<class Tuned>(q, a, b);
  shift<class Aliased>(q, a, a + 512);

  std::uintptr_t foreign = 0;
  const auto allocate = dlsym(driver, "cuMemAlloc_v2");
  if (reinterpret_cast<int (*)(std::uintptr_t *, std::size_t)>(allocate)(&foreign, 4096) != 0) return 1;
  shift<class Foreign>(q, a, reinterpret_cast<float *>(foreign));

  // Allocations of this size get no spare byte, so some of them touch.
  constexpr int count = (2 << 20) / sizeof(float);
  std::vector<float *> large(32);
  for (float *&each : large) each = sycl::malloc_device<float>(count, q);
  std::sort(large.begin(), large.end());
  const auto first = std::adjacent_find(large.begin(), large.end(), [](float *x, float *y) { return x + count == y; });
  if (first == large.end()) return 2;
  shift<class Between>(q, first[0], first[1]);

  q.submit([&](sycl::handler &h) {
    h.parallel_for<class Offset>(sycl::range<1>(64), sycl::id<1>(8), [=](sycl::item<1> it) { a[it[0]] = 1; });
  });
  q.parallel_for<class Long>(std::size_t{1} << 31, [=](sycl::id<1> i) { if (i[0] == 5) *a = 1; });
  q.parallel_for<class Grids>(sycl::nd_range<2>({70'000, 32}, {1, 32}), [=](sycl::nd_item<2> it) {
    if (it.get_group(0) == 0) a[it.get_local_id(1)] = 1;
  });
  q.parallel_for<class Unused>(sycl::range<2>(4, 64), [=](sycl::item<2> it) { a[it[1]] = 2; });
  const std::size_t huge = reinterpret_cast<std::uintptr_t>(a) | std::size_t{1} << 32;
  q.parallel_for<class Wide>(64, [=](sycl::id<1> i) { a[i[0] % huge] = 1; });
  Four *fours = reinterpret_cast<Four *>(a + 1);
  q.parallel_for<class Misaligned>(64, [=](sycl::id<1> i) { fours[i].a += fours[i].b * fours[i].c + fours[i].d; });

  sycl::ext::oneapi::experimental::command_graph graph(q);
  graph.begin_recording(q);
  shift<class TunedInGraph>(q, a, b);
  shift<class AliasedInGraph>(q, a, a + 512);
  graph.end_recording();
  auto executable = graph.finalize();
  for (int run = 0; run < 3; ++run) q.ext_oneapi_graph(executable);
  q.wait_and_throw();
}
