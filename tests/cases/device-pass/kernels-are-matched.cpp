// Each launch runs the device's text of its own kernel, however the arms shift Clang's numbering of lambdas.
// modes: 2020
// prints: 1 2 3 4 5 6 7 8 9 10 11 12
#include <sycl/sycl.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#define ON_DEVICE(n) [&] { return n; }()
#define EXTRA [[maybe_unused]] auto extra = [] {};
#define INLINE static inline
#else
#define ON_DEVICE(n) (0 * (n))
#define EXTRA
#define INLINE inline
#endif

template <class F> void launch(sycl::queue &q, int *out, F f) {
  { EXTRA }
  q.single_task([=] { *out = ON_DEVICE(f()); });
}

// The lambdas of one macro all have its place.
#define BOTH(q, out, a, b)                                                                                             \
  {                                                                                                                    \
    EXTRA q.single_task([=] { out[a] = ON_DEVICE(a + 1); });                                                           \
    q.single_task([=] { out[b] = ON_DEVICE(b + 1); });                                                                 \
  }

INLINE void other_linkage(sycl::queue &q, int *out) {
  q.single_task([=] { *out = ON_DEVICE(7); });
}

inline void overloaded(sycl::queue &q, int *out, int) {
#ifdef __SYCL_DEVICE_ONLY__
  q.single_task([=] { *out = 8; });
#else
  q.single_task([=] { *out = 0; });
#endif
}

template <class T> class Named;

int main() {
  sycl::queue q(sycl::property::queue::in_order{});
  int *out = sycl::malloc_shared<int>(12, q);
#ifdef __SYCL_DEVICE_ONLY__
  auto one = [] {};
  q.single_task([=] { one(), out[0] = -1; });
#endif
  q.single_task([=] { out[0] = ON_DEVICE(1); });
#ifndef __SYCL_DEVICE_ONLY__
  [[maybe_unused]] auto two = [] {};
  [[maybe_unused]] auto three = [] {};
#endif
  q.single_task([=] { out[1] = ON_DEVICE(2); });
  launch(q, out + 2, [] { return 3; }), launch(q, out + 3, [] { return 4; });
  BOTH(q, out, 4, 5)
  other_linkage(q, out + 6);
  overloaded(q, out + 7, 0);
  q.single_task<class Local>([=] { out[8] = ON_DEVICE(9); });
  auto body = [=] { out[9] = ON_DEVICE(10); };
  q.single_task<Named<decltype(body)>>(body);
  auto generic = [&](auto n) { q.single_task([=] { out[int(n) - 1] = ON_DEVICE(int(n)); }); };
  generic(11), generic(12.0);
  q.wait();
  for (int i = 0; i < 12; ++i) std::printf(i ? " %d" : "%d", out[i]);
  std::printf("\n");
  return !sycl::has_kernel_bundle<sycl::bundle_state::executable>(q.get_context(), {sycl::get_kernel_id<Local>()});
}
