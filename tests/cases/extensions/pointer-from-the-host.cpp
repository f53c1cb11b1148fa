// A pointer that could be the host's is refused, though device code names a function of its type.
// modes: 2020
#include <sycl/sycl.hpp>

inline int twice(int x) { return 2 * x; }
inline int apply(int (*f)(int), int x) {
  return f(x); // error
}

void launch(sycl::queue &q, int *out, int (*given)(int)) {
  q.single_task([=] { *out = apply(twice, 1) + apply(given, 2); });
}
